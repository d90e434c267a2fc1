"""What analyzeBranch must do."""

from llconform.cases.outcomes import Level
from llconform.cases.ppc import ANALYZE
from llconform.cases.ppc.answers import Analysis
from llconform.cases.ppc.calls import AnalyzeCase
from llconform.suites.ppc.families import VALID, suite
from llconform.suites.ppc.semantics import (
    expect_block,
    expect_meaning_kept,
    expect_prediction,
    has_plain_ending,
    is_switched_off,
    must_be_analyzable,
)
from llconform.suites.requirement import Inconclusive, Mismatch

_CASES = VALID[ANALYZE]


@suite.requirement("ppc.analyze.predicts-the-exit", Level.CORE, ANALYZE, _CASES)
def predicts_the_exit(case: AnalyzeCase, answer: Analysis) -> None:
    """A successful analysis says where the block goes, and what it does to CTR, in every state."""
    if not answer.failed:
        expect_prediction(case, answer)
    elif must_be_analyzable(case):  # Elsewhere, to fail is a right answer.
        raise Inconclusive


@suite.requirement(
    "ppc.analyze.understands-plain-endings",
    Level.CORE,
    ANALYZE,
    _CASES,
    concerns=must_be_analyzable,
)
def understands_plain_endings(case: AnalyzeCase, answer: Analysis) -> None:
    """Analysis succeeds on a fallthrough, a B, and a conditional branch with or without a B."""
    if answer.failed:
        raise Mismatch("analyze", "the analysis failed", "success", "failure")


@suite.requirement(
    "ppc.analyze.obeys-the-ctr-switch",
    Level.CORE,
    ANALYZE,
    _CASES,
    needs=["ctr-analysis-off", "ctr-branches"],
    concerns=lambda case: is_switched_off(case) and has_plain_ending(case),
)
def obeys_the_ctr_switch(case: AnalyzeCase, answer: Analysis) -> None:
    """Under `-disable-ppc-ctrloop-analysis`, analysis fails on a branch that decrements CTR."""
    if not answer.failed:
        raise Mismatch("analyze", "the analysis succeeded", "failure", "success")


@suite.requirement(
    "ppc.analyze.changes-nothing",
    Level.CORE,
    ANALYZE,
    _CASES,
    concerns=lambda case: not case.allow_modify,
)
def changes_nothing(case: AnalyzeCase, answer: Analysis) -> None:
    """Without AllowModify, analysis leaves the block as it is."""
    expect_block("analyze", case, answer, case.instructions)


@suite.requirement(
    "ppc.analyze.modifies-safely",
    Level.CORE,
    ANALYZE,
    _CASES,
    needs=["allow-modify"],
    concerns=lambda case: case.allow_modify,
)
def modifies_safely(case: AnalyzeCase, answer: Analysis) -> None:
    """With AllowModify, analysis changes only terminators, and keeps the destination and CTR."""
    expect_meaning_kept("analyze", case, answer)
