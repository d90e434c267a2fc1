"""`lacks` takes any keyword, and a use above its definition, in every suite that has IR."""

import re
from importlib import import_module

import pytest

from llconform.adapters.declarations import mistake_in
from llconform.cases.constructs import has_use_above_definition
from llconform.cases.declaration import Declaration, Support
from llconform.cases.ir_text import IRText
from llconform.cases.verify.diagnosis import diagnose
from llconform.strategies.choices import RandomChoices
from llconform.strategies.lacking import covered_case

USE_ABOVE = """
define i32 @main() {
entry:
  br label %def
use:
  %y = add i32 %x, 1
  ret i32 %y
def:
  %x = freeze i32 1
  br label %use
}
"""


def declaring(**names):
    return Declaration(name="a", operations=("text.parse",), **names)


def given(requirement, *lacks, count=4):
    suite = requirement.partition(".")[0]
    support = Support(suite, declaring(lacks=tuple(f"{suite}.{name}" for name in lacks)))
    family = import_module(f"llconform.suites.{suite}").suite.requirements[requirement].family
    cases = (covered_case(family.generate, RandomChoices(n), support) for n in range(count))
    return list(filter(support.covers, cases))


@pytest.mark.parametrize(
    ("requirement", "keyword"),
    [
        ("text.modules.read", "nounwind"),
        ("text.modules.read", "add"),
        ("verify.accepts.control-flow", "add"),
        ("build.any-module", "nsw"),
        ("exec.float.arithmetic", "fneg"),
        ("exec.programs.results", "xor"),
        ("transforms.gvn.verifies", "freeze"),
        ("gep.offset.mixed", "double"),
    ],
)
def test_a_common_keyword_leaves_plenty_of_cases(requirement, keyword):
    cases = given(requirement, keyword)
    assert len(cases) >= 3
    for case in cases:
        assert not re.search(rf" {keyword} ", case.ir())
        assert requirement.startswith(("verify", "gep")) or not diagnose(case.ir(), 22).faults


def test_a_family_about_lacking_keywords_has_no_cases():
    assert given("text.wrap-flags.read", "nsw")
    assert not given("text.wrap-flags.read", "nsw", "nuw")


def test_no_value_is_used_above_its_definition():
    assert has_use_above_definition(IRText(text=USE_ABOVE, llvm_version=22))
    as_phi = USE_ABOVE.replace("add i32 %x, 1", "phi i32 [ %x, %def ]")
    assert not has_use_above_definition(IRText(text=as_phi, llvm_version=22))
    assert any(map(has_use_above_definition, given("text.programs.read", count=8)))
    cases = given("text.programs.read", "use-above-definition", count=8)
    assert len(cases) >= 6
    for function in (each for case in cases for each in case.shared_module.functions):
        below = set(function.instructions())
        for instruction in function.instructions():
            assert instruction.opcode == "phi" or below.isdisjoint(instruction.operands)
            below.remove(instruction)


def test_only_keywords_that_exist_can_be_lacking():
    right = ("text.nounwind", "verify.DIFile", "cfg.switch", "text.line:")
    assert mistake_in(declaring(lacks=right)) is None
    assert "did you mean 'text.nounwind'" in mistake_in(declaring(lacks=("text.nounwnd",)))
    for wrong in (declaring(lacks=("bitvector.nsw",)), declaring(features=("text.nounwind",))):
        assert "unknown feature" in mistake_in(wrong)
