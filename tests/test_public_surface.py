"""What a release made public is still there, and the manual's examples use nothing else."""

import ast

import public_surface
import pytest
from command_line import REPOSITORY
from manual import PAGES, blocks

from llconform.strategies import cfg


def test_nothing_public_is_gone():
    assert sorted(public_surface.recorded() - public_surface.current()) == []


@pytest.mark.parametrize(
    ("graphs", "lost"),
    [
        (lambda *, min_blocks=1, max_blocks=2, require=(), forbid=(), new=0: 0, []),
        (lambda *, min_blocks=1, max_size=2, require=(), forbid=(): 0, ["max_blocks"]),
        (lambda new, *, min_blocks=1, max_blocks=2, require=(), forbid=(): 0, ["needs()"]),
    ],
    ids=["added", "renamed", "newly required"],
)
def test_only_a_change_that_breaks_callers_loses_a_fact(monkeypatch, graphs, lost):
    before = public_surface.recorded() & public_surface.current()
    monkeypatch.setattr(cfg, "graphs", graphs)
    assert [word for _, word in before - public_surface.current()] == lost


def imported_by(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("llconform"):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_examples_import_only_public_names():
    sources = [path.read_text() for path in REPOSITORY.glob("examples/**/*.py")]
    sources += [example for page in PAGES for example in blocks(page, "python")]
    modules = public_surface.documented_names()
    public = {f"{path}.{name.removesuffix('()')}" for path in modules for name in modules[path]}
    imported = {name for source in sources for name in imported_by(source)}
    assert imported
    assert sorted(imported - public - modules.keys()) == [], "add them to docs/api.md"
