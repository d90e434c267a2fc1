"""What removeBranch, insertBranch and reverseBranchCondition must do, alone and together."""

from llconform.cases.outcomes import Level
from llconform.cases.ppc import INSERT, REMOVE, REVERSE, REWRITE
from llconform.cases.ppc.answers import Edit, Reversal, Rewriting
from llconform.cases.ppc.blocks import BlockCase
from llconform.cases.ppc.calls import InsertCase, RemoveCase, ReverseCase, RewriteCase
from llconform.reference.ppc.block import first_terminator
from llconform.reference.ppc.conditions import Condition
from llconform.suites.ppc.families import VALID, suite
from llconform.suites.ppc.semantics import (
    expect_block,
    expect_meaning_kept,
    expect_prediction,
    expect_same_meaning,
    has_plain_ending,
    must_be_analyzable,
    steps_of,
    steps_on,
)
from llconform.suites.requirement import Declined, expect_equal

_INSTRUCTION_BYTES = 4


def _expect_count(hook: str, answer: Edit, count: int) -> None:
    expect_equal(f"{hook}.count", "count of instructions", actual=answer.count, expected=count)
    if answer.bytes is not None:
        size = count * _INSTRUCTION_BYTES
        expect_equal(f"{hook}.bytes", "size in bytes", actual=answer.bytes, expected=size)


def _expect_removal(case: BlockCase, answer: Edit) -> None:
    branches = len(case.terminators)
    expect_block("remove", case, answer, case.instructions[: len(case.instructions) - branches])
    _expect_count("remove", answer, branches)


def _expect_reversal(bits: int, condition: Condition, answer: Reversal) -> None:
    true_side, false_side = "the original's true side", "the original's false side"
    expect_same_meaning(
        "reverse",
        "the reversed branch",
        bits,
        actual=steps_on("reverse", answer.condition, false_side, true_side),
        expected=steps_on("reverse", condition, true_side, false_side),
    )


# The hook is meant only for blocks that analyzeBranch understands.
@suite.requirement(
    "ppc.remove.takes-the-branches", Level.CORE, REMOVE, VALID[REMOVE], concerns=must_be_analyzable
)
def takes_the_branches(case: RemoveCase, answer: Edit) -> None:
    """Removal takes the branches of a plain ending, and nothing else, and counts them."""
    _expect_removal(case, answer)


# The hook is meant only for blocks whose branches have been removed.
@suite.requirement(
    "ppc.insert.branches-as-asked",
    Level.CORE,
    INSERT,
    VALID[INSERT],
    concerns=lambda case: not case.terminators,
)
def branches_as_asked(case: InsertCase, answer: Edit) -> None:
    """Insertion appends branches that go where the condition says, and counts them."""
    added = answer.instructions[len(case.instructions) :]
    expect_block("insert", case, answer, case.instructions + added)
    following = case.layout_successor
    other = following if case.false_block is None else case.false_block
    expect_same_meaning(
        "insert",
        "the inserted code",
        case.bits,
        actual=steps_of("insert", added, following),
        expected=steps_on("insert", case.condition, case.true_block, other),
    )
    _expect_count("insert", answer, len(added))


@suite.requirement("ppc.reverse.swaps-destinations", Level.CORE, REVERSE, VALID[REVERSE])
def swaps_destinations(case: ReverseCase, answer: Reversal) -> None:
    """A reversed condition holds in exactly the states where the original does not."""
    if answer.failed:
        raise Declined
    _expect_reversal(case.bits, case.condition, answer)


@suite.requirement("ppc.rewrite.keeps-the-meaning", Level.CORE, REWRITE, VALID[REWRITE])
def rewriting_keeps_the_meaning(case: RewriteCase, answer: Rewriting) -> None:
    """Removing the analyzed branches and inserting them, reversed or not, keeps the meaning."""
    if answer.removal is None or answer.insertion is None:
        gave_up = answer.analysis.failed or (answer.reversal and answer.reversal.failed)
        if gave_up and must_be_analyzable(case):
            raise Declined
        return  # There was nothing to rewrite.
    # Call by call, so that a failure names the hook that is to blame.
    expect_prediction(case, answer.analysis)
    expect_meaning_kept("analyze", case, answer.analysis)
    if answer.reversal:
        _expect_reversal(case.bits, answer.analysis.condition, answer.reversal)
    if has_plain_ending(case) and answer.analysis.instructions == case.instructions:
        _expect_removal(case, answer.removal)
    is_cleared = first_terminator(answer.removal.instructions) == len(answer.removal.instructions)
    expect_meaning_kept("insert" if is_cleared else "remove", case, answer.insertion)
