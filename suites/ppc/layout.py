"""What canFallThrough and updateTerminator must do."""

from llconform.cases.outcomes import Level
from llconform.cases.ppc import FALL_THROUGH, UPDATE
from llconform.cases.ppc.answers import AfterAnalysis, FallThrough
from llconform.cases.ppc.blocks import BlockCase
from llconform.cases.ppc.calls import FallThroughCase, UpdateCase
from llconform.reference.ppc.execution import distinguishing_states, execute
from llconform.suites.ppc.families import VALID, suite
from llconform.suites.ppc.semantics import (
    expect_block,
    expect_meaning_kept,
    expect_prediction,
    must_be_analyzable,
    steps_of,
)
from llconform.suites.requirement import Mismatch, expect_equal


def _expect_sound_analysis(case: BlockCase, answer: AfterAnalysis) -> None:
    if answer.analysis:
        expect_block("analyze", case, answer.analysis, case.instructions)
        if not answer.analysis.failed:
            expect_prediction(case, answer.analysis)
        elif must_be_analyzable(case):
            raise Mismatch("analyze", "the analysis failed", "success", "failure")


def _can_run_off_the_end(case: FallThroughCase) -> bool:
    steps = steps_of("fall_through", case.terminators, None)
    return any(
        execute(steps, state, case.bits).destination is None
        for state in distinguishing_states(steps)
    )


@suite.requirement("ppc.fall-through.is-sound", Level.CORE, FALL_THROUGH, VALID[FALL_THROUGH])
def fall_through_is_sound(case: FallThroughCase, answer: FallThrough) -> None:
    """A block can fall through if it can run off its end, but only into one of its successors."""
    _expect_sound_analysis(case, answer)
    expect_block("fall_through", case, answer, case.instructions)
    reaches_next = case.layout_successor in case.successors
    if reaches_next and not _can_run_off_the_end(case):
        return  # Whether a branch to the next block counts is a convention.
    expect_equal(
        "fall_through",
        "answer to canFallThrough",
        actual=answer.can_fall_through,
        expected=reaches_next,
    )


@suite.requirement("ppc.update.keeps-the-meaning", Level.CORE, UPDATE, VALID[UPDATE])
def update_keeps_the_meaning(case: UpdateCase, answer: AfterAnalysis) -> None:
    """In the new layout the updated block goes where it went in the old one, with the same CTR."""
    _expect_sound_analysis(case, answer)
    if case.terminators or case.follower in case.successors:
        expect_meaning_kept("update", case, answer)
    else:
        # Its end is never reached, so there is nowhere for a branch to go.
        expect_block("update", case, answer, case.instructions)
