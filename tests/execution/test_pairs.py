"""Pairs that were once misjudged. The first line of each gives its input and right verdict."""

import re
from pathlib import Path

import pytest

from llconform.reference.ir.checking import check_text
from llconform.reference.ir.execution import Buffer, refines, run
from llconform.reference.ir.execution.refinement import compare
from llconform.reference.ir.reader import read_module
from llconform.strategies.refinement_pairs import RULES

HEADER = re.compile(r"; right verdict: (\w+).*?; input: (.*?); version: (\d+)")
#: Whether the source is defined depends on memory that the module does not describe.
UNDECIDED = {"declared-global-may-be-more-aligned", "volatile-null"}
#: The target has a choice that releases disagree on, and that is never made.
SAMPLED = {"fmax-of-zeros"}


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("pairs").glob("*.ll")), ids=lambda p: p.stem
)
def test_verdict(path):
    verdict, input, version = HEADER.match(path.read_text()).groups()
    module, arguments = read_module(path.read_text(), int(version)), eval(input, {"Buffer": Buffer})
    before, after = (run(module, name, arguments, version=int(version)) for name in ("src", "tgt"))
    judge = compare if path.stem in SAMPLED else refines
    assert judge(after, before).verdict.name == (
        "INCONCLUSIVE" if path.stem in UNDECIDED else verdict
    )


@pytest.mark.parametrize("topic", RULES)
def test_each_rule_has_a_right_and_a_wrong_pair_of_valid_functions(topic):
    for rule in RULES[topic]:
        assert {pair.is_right for pair in rule} == {True, False}
        for pair in rule:
            checked = check_text(pair.text, pair.llvm_version)
            assert checked.verdict == "valid", f"{pair.rule}: {checked.message}"
