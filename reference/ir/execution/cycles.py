"""Noticing that a run has come back to a state that it was in, and so never ends."""

from dataclasses import dataclass

from llconform.reference.ir.execution.attributes import effects
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.stops import EndlessLoop
from llconform.reference.ir.execution.values import Datum
from llconform.reference.ir.model import Block, Value


@dataclass(slots=True)
class Checkpoint:
    """The state on entering a block. Later ones replace it at doubling intervals."""

    block: Block
    values: dict[Value, Datum]
    #: How many effects there had been, and how much work.
    effects: tuple[int, ...]
    work: int


def _effects(frame: Frame) -> tuple[int, ...]:
    machine, trace = frame.machine, frame.machine.trace
    choices = len(machine.forks) + (len(machine.picker.made) if machine.picker else 0)
    return machine.changes, len(trace.calls), len(trace.volatile), len(frame.stack), choices


def watch(frame: Frame, block: Block, last: Checkpoint | None) -> Checkpoint:
    """Stop if entering `block` repeats the last checkpoint. Gives the one to compare with next."""
    machine = frame.machine
    if last is None or machine.trace.work > 2 * last.work:
        return Checkpoint(block, dict(frame), _effects(frame), machine.trace.work)
    if block is last.block and _effects(frame) == last.effects and last.values == frame:
        # Another thread may end a loop that reads atomically, and passes count that as progress.
        if any(getattr(op, "ordering", None) for op in frame.function.instructions()):
            return last
        if any("llvm.loop" in op.attachments for op in frame.function.instructions()):
            machine.dispute("a loop that may have to make progress never ends")
        for attribute in ("willreturn", "mustprogress"):
            effects.forbid(machine, attribute, "loops for ever")
        raise EndlessLoop(f"@{frame.function.name} loops for ever")
    return last
