"""The mistakes that a newcomer makes are answered with what to do instead."""

import re
import sys

import pytest

from llconform.adapters.adapter import Adapter, answers
from llconform.adapters.launch import check_spec, launch
from llconform.adapters.llvm.installs import find_llvm
from llconform.adapters.loading import load_adapter
from llconform.adapters.smoke import smoke_test
from llconform.cases.errors import CannotTest, UsageError
from llconform.output import read_finding
from llconform.settings import chosen_suites

LISTS = """
from llconform.adapters.adapter import Adapter, answers
from llconform.cases.cfg import DOMINATORS

class Unmarked(Adapter):
    def dominators(self, graph):
        return [None] * len(graph.successors)

class Bare(Adapter):
    @answers(DOMINATORS)
    def dominators(self, graph):
        return [None] * len(graph.successors)
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("mine:Mine", "py:mine:Mine"),
        ("./tests/mine.py:Mine", "py:tests.mine:Mine"),
        ("mine.py", "py:mine:Class"),
        ("llvm-22", "llvm:22"),
        ("fork/bin/llvm-config", "llvm:fork/bin/llvm-config"),
        ("./adapter", "exec:./adapter"),
        ("node adapter.mjs", "exec:node adapter.mjs"),
        ("netwrkx", "networkx"),
    ],
)
def test_an_impl_without_its_prefix(typed, meant):
    with pytest.raises(UsageError, match=re.escape(f"did you mean {meant!r}?")):
        check_spec(typed)


@pytest.mark.parametrize("folder", ["fork", "fork/bin"])
def test_a_folder_stands_for_its_llvm_config(tmp_path, folder):
    config = tmp_path / "fork/bin/llvm-config"
    config.parent.mkdir(parents=True)
    with pytest.raises(CannotTest, match="build the target llvm-config"):
        find_llvm(folder)
    config.write_text("#!/bin/sh\necho 21.0.0git\n")
    config.chmod(0o755)
    found = find_llvm(folder)
    assert found.config.samefile(config)
    assert found.version == 21


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("absent:Mine", "neither in the current folder nor installed"),
        ("string.py:Mine", "without .py"),
        ("json:Mine", r"no attribute 'Mine' \(in .*json"),
    ],
)
def test_an_adapter_that_is_not_found(target, message):
    with pytest.raises(CannotTest, match=message):
        load_adapter(target)


def test_a_bundled_adapter_without_its_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "tree_sitter_llvm", None)
    monkeypatch.delitem(sys.modules, "llconform.adapters.libraries.tree_sitter", raising=False)
    with pytest.raises(CannotTest, match=r"pip install .*\[tree-sitter\]"):
        load_adapter("llconform.adapters.libraries.tree_sitter:Library")


def test_an_error_in_the_adapters_module_keeps_its_traceback(tmp_path):
    (tmp_path / "slips.py").write_text("''.nothing")
    with pytest.raises(AttributeError, match="nothing"):
        load_adapter("slips:Mine")


@pytest.mark.parametrize("operation", ["cfg.dominators", Adapter.handlers])
def test_a_mark_without_an_operation(operation):
    with pytest.raises(TypeError, match="takes an operation"):
        answers(operation)


@pytest.mark.parametrize(
    ("name", "message"), [("Unmarked", "with @answers"), ("Bare", "llconform.cases.cfg.Dominators")]
)
def test_an_adapter_that_gives_no_answer(tmp_path, name, message):
    (tmp_path / "lists.py").write_text(LISTS)
    with launch(f"py:lists:{name}", ["cfg"]) as adapter, pytest.raises(CannotTest, match=message):
        smoke_test(adapter, ["cfg"])


def test_a_requirement_for_a_suite():
    with pytest.raises(UsageError, match="in the suite cfg"):
        chosen_suites(["cfg.dominators"])


@pytest.mark.parametrize("given", ["out", "out/findings"])
def test_an_output_folder_for_a_finding(tmp_path, given):
    (tmp_path / "out/findings/first").mkdir(parents=True)
    (tmp_path / "out/findings/first/case.json").touch()
    with pytest.raises(UsageError, match=r"name one, such as .*findings/first$"):
        read_finding(tmp_path / given)
