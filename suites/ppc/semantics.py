"""What the `core` requirements share: comparing blocks by executing them.

A failure is put down to a hook as a whole, because one defect in it spoils now one output and now
another. Only what goes wrong independently has a name of its own, such as `remove.count`.
"""

from collections.abc import Iterable, Sequence

from llconform.cases.ppc.answers import Analysis, BlockAfter
from llconform.cases.ppc.blocks import BlockCase
from llconform.reference.ppc.block import Instruction
from llconform.reference.ppc.conditions import Condition
from llconform.reference.ppc.execution import (
    Destination,
    Step,
    distinguishing_states,
    execute,
    step_of,
    step_on,
)
from llconform.reference.ppc.mir import instruction_mir
from llconform.reference.ppc.opcodes import OPCODES
from llconform.suites.requirement import Mismatch


def listing(instructions: Iterable[Instruction]) -> str:
    """One line of MIR for each instruction, or its fields if MIR cannot say it."""

    def line(instruction: Instruction) -> str:
        try:
            return instruction_mir(instruction)
        except ValueError:
            return repr(instruction)

    return "\n".join(map(line, instructions)) or "(no instructions)"


def steps_of(hook: str, terminators: Iterable[Instruction], follower: Destination) -> list[Step]:
    """What the terminators do, when the block falls into `follower`."""
    try:
        return [*map(step_of, terminators), Step(follower)]
    except ValueError as error:
        raise Mismatch(hook, f"the block is malformed: {error}") from None


def steps_on(hook: str, condition: Condition, taken: Destination, other: Destination) -> list[Step]:
    """What a two-way branch on `condition` does."""
    try:
        return [step_on(condition, taken), Step(other)]
    except ValueError as error:
        raise Mismatch(hook, str(error)) from None


def _place(destination: Destination) -> str:
    return f"bb.{destination}" if isinstance(destination, int) else destination or "no block"


def expect_same_meaning(
    hook: str, what: str, bits: int, *, actual: Sequence[Step], expected: Sequence[Step]
) -> None:
    if actual == expected:
        return
    runs = [
        (state, execute(expected, state, bits), execute(actual, state, bits))
        for state in distinguishing_states([*expected, *actual])
    ]
    # Every destination comes first, so that a tolerated wrong CTR cannot hide a wrong one.
    for state, right, got in runs:
        if got.destination != right.destination:
            raise Mismatch(
                hook,
                f"with {state}, {what} goes to the wrong place",
                _place(right.destination),
                _place(got.destination),
            )
    for state, right, got in runs:
        if got.ctr != right.ctr:
            message = f"with {state}, {what} leaves the wrong value in CTR"
            raise Mismatch("update.ctr" if hook == "update" else hook, message, right.ctr, got.ctr)


def expect_block(
    hook: str, case: BlockCase, after: BlockAfter, instructions: tuple[Instruction, ...]
) -> None:
    """The block has these instructions, and the successors that it had."""
    if after.instructions != instructions:
        raise Mismatch(
            hook,
            "wrong instructions after the call",
            listing(instructions),
            listing(after.instructions),
        )
    if after.successors != case.successors and sorted(after.successors) != sorted(case.successors):
        raise Mismatch(
            f"{hook}.successors", "the successors changed", case.successors, after.successors
        )


def expect_meaning_kept(hook: str, case: BlockCase, after: BlockAfter) -> None:
    """Only the terminators differ, and they still lead where the case's were written to."""
    body = case.instructions[: len(case.instructions) - len(case.terminators)]
    terminators = after.instructions[len(body) :]
    expect_block(hook, case, after, body + terminators)
    expect_same_meaning(
        hook,
        "the changed block",
        case.bits,
        actual=steps_of(hook, terminators, case.layout_successor),
        expected=steps_of(hook, case.terminators, case.follower),
    )


def has_plain_ending(case: BlockCase) -> bool:
    """Whether the block ends in one of the four forms that `TargetInstrInfo.h` describes.

    They are: no terminator, a B, a conditional branch, and a conditional branch before a B.
    """
    terminators = case.terminators
    if len(terminators) > 2 or any(each.block is None for each in terminators):
        return False
    conditional = [OPCODES[each.opcode].is_conditional for each in terminators]
    return len(terminators) < 2 or conditional == [True, False]


def is_switched_off(case: BlockCase) -> bool:
    """Whether `-disable-ppc-ctrloop-analysis` bears on the block."""
    return not case.analyze_ctr and any(
        OPCODES[each.opcode].decrements_ctr for each in case.terminators
    )


def must_be_analyzable(case: BlockCase) -> bool:
    return has_plain_ending(case) and not is_switched_off(case)


def expect_prediction(case: BlockCase, analysis: Analysis) -> None:
    """The outputs of a successful analysis describe what the case's terminators do."""
    following, taken, other = case.layout_successor, analysis.true_block, analysis.false_block
    if (analysis.condition and taken is None) or (other is not None and not analysis.condition):
        message = "a condition needs a true block, and a false block needs a condition"
        raise Mismatch("analyze", message, actual=(taken, other, analysis.condition))
    predicted = steps_on(
        "analyze",
        analysis.condition,
        following if taken is None else taken,
        following if other is None else other,
    )
    expect_same_meaning(
        "analyze",
        "the analysis",
        case.bits,
        actual=predicted,
        expected=steps_of("analyze", case.terminators, following),
    )
