"""The modules of compiled.txt use nothing that mypyc changes without a word."""

import ast
from pathlib import Path

import pytest
from command_line import REPOSITORY

import llconform

LINES = (REPOSITORY / "compiled.txt").read_text().splitlines()
PATTERNS = [line for line in LINES if line and not line.startswith("#")]


def hazards(source):
    for node in ast.walk(ast.parse(source)):
        is_consumer = isinstance(node, (ast.Call, ast.Starred))
        if not is_consumer and ast.GeneratorExp in map(type, ast.iter_child_nodes(node)):
            yield f"the generator expression of line {node.lineno} would not be lazy"
        if isinstance(node, ast.ClassDef):
            heading = " ".join(map(ast.unparse, [*node.bases, *node.decorator_list]))
            if "Struct" in heading:
                yield f"{node.name} would lose the annotations of its fields"
            if "cached_property" in ast.unparse(node) and "native_class=False" not in heading:
                yield f"{node.name} would cache nothing"
        elif isinstance(node, ast.FunctionDef):
            for each in map(ast.unparse, node.decorator_list):
                if ".rule(" in each or ".requirement(" in each:
                    yield f"{node.name} would lose the docstring that is its statement"


@pytest.mark.parametrize("pattern", PATTERNS)
def test_it_is_safe_to_compile(pattern):
    files = list(Path(llconform.__file__).parent.glob(pattern))
    assert files
    assert [found for each in files for found in hazards(each.read_text())] == []


@pytest.mark.parametrize(
    "file", ["cases/case.py", "suites/cfg/loops.py", "reference/ppc/opcodes.py"]
)
def test_the_hazards_are_seen(file):
    assert list(hazards((REPOSITORY / file).read_text()))
