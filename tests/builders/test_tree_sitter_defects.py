"""On each known failure's text, the grammar alone and LLVM alone give opposite verdicts."""

import json
import subprocess
from pathlib import Path

import pytest

from llconform.cases.declaration import Support
from llconform.corpus.known import read_known
from llconform.engine.sources import nth_case
from llconform.suites.catalogue import requirement_named

KNOWN = read_known(Path(__file__).parents[2] / "corpus/known/tree-sitter.toml")
TEXTS = [
    (json.loads(each.case)["text"].encode(), each.at_fault == "parse.rejects") for each in KNOWN
]


@pytest.mark.filterwarnings("ignore:int argument support")
def test_the_grammar_misjudges_each_text():
    grammar = pytest.importorskip("tree_sitter_llvm")
    tree_sitter = pytest.importorskip("tree_sitter")
    parser = tree_sitter.Parser(tree_sitter.Language(grammar.language()))
    assert [text for text, valid in TEXTS if parser.parse(text).root_node.has_error != valid] == []


def test_llvm_judges_each_text_the_other_way(newest_llvm):
    if newest_llvm.version < 22:
        pytest.skip("live test: needs LLVM 22")

    def is_accepted(text):
        command = [newest_llvm.tool("llvm-as"), "--disable-output"]
        return subprocess.run(command, input=text, capture_output=True).returncode == 0

    assert [text for text, valid in TEXTS if is_accepted(text) != valid] == []


@pytest.mark.filterwarnings("ignore:int argument support")
def test_an_entry_that_excuses_every_case_with_its_features_is_right_to():
    pytest.importorskip("tree_sitter_llvm")
    from llconform.adapters.libraries.tree_sitter import Library

    library = Library()
    support = Support("text", library.declaration())
    sweeping = [each for each in KNOWN if "*" in each.incidental]
    families = {requirement_named(each.requirement).family for each in sweeping}
    cases = [nth_case(family, support, 0, number) for family in families for number in range(5)]
    excused = [c for c in cases if any(c.features() >= set(each.features) for each in sweeping)]
    assert len(excused) > len(sweeping)
    assert [case.text for case in excused if library.parse(case).accepted] == []
