"""Terminators. Each gives the block to go on with, or None if the function returns."""

from collections.abc import Callable
from typing import Any, Final, cast

from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.rules import require_defined
from llconform.reference.ir.execution.stops import Undecided, UndefinedBehaviour, Unwind
from llconform.reference.ir.execution.values import Pointer, Unknown, known_and_mask, mapped
from llconform.reference.ir.model import (
    Block,
    Branch,
    CallBranch,
    CondBranch,
    IndirectBranch,
    Invoke,
    LandingPad,
    Resume,
    Return,
    Switch,
    Unreachable,
)


def ret(frame: Frame, op: Return) -> None:
    """Leave the function. The result is kept as the value of this instruction."""
    frame[op] = () if op.value is None else frame[op.value]


def br(frame: Frame, op: Branch | CondBranch) -> Block:
    """Go to the target that the condition picks. Undefined on poison or `undef`."""
    if isinstance(op, Branch):
        return op.target
    condition = frame[op.condition]
    if not isinstance(condition, int):
        require_defined(condition, "the condition of a branch")
        condition = frame.machine.decide(cast(Unknown, condition))
    return op.if_true if condition else op.if_false


def switch(frame: Frame, op: Switch) -> Block:
    """Go to the target of the matching case, or the default. Undefined on poison or `undef`."""
    condition = frame[op.condition]
    if isinstance(condition, int):
        return next((block for value, block in op.cases if value.value == condition), op.default)
    require_defined(condition, "the condition of a switch")
    known, mask = known_and_mask(cast(Unknown, condition))
    possible = [block for value, block in op.cases if value.value & ~mask == known]
    if len(possible) < 1 << mask.bit_count():
        possible.append(op.default)
    targets = list(dict.fromkeys(possible))
    return targets[frame.machine.fork(len(targets))]


def indirectbr(frame: Frame, op: IndirectBranch) -> Block:
    """Go to the block at the address. Undefined unless it is among the listed targets."""
    address = frame[op.address]
    require_defined(address, "the address of an indirectbr")
    if isinstance(address, Unknown):
        raise Undecided("the address of an indirectbr is not known")
    block = address.allocation.code if isinstance(address, Pointer) and not address.offset else None
    if not isinstance(block, Block) or block not in op.successors:
        raise UndefinedBehaviour("indirectbr to a block that it does not list")
    return block


def invoke(frame: Frame, op: Invoke | CallBranch) -> Block:
    """Call, and go to the normal target, or to the landing pad if the callee unwinds."""
    machine = frame.machine
    try:
        value = machine.rules["call"](frame, op, *(frame[each] for each in op.operands))
    except Unwind:
        if isinstance(op, Invoke) and _lands(frame, op.unwind):
            return op.unwind
        raise
    picker = machine.picker
    frame[op] = (
        mapped(op.type, value, lambda _, x: picker.pick(x)) if picker and value != () else value
    )
    return op.successors[0]


def _lands(frame: Frame, block: Block) -> bool:
    """Whether the exception in flight enters this block."""
    pad = next(op for op in block if op.is_exception_pad)
    if not isinstance(pad, LandingPad) or any(each.keyword == "filter" for each in pad.clauses):
        raise Undecided("unwinding into a funclet or a filter is not modelled")
    caught = (frame[each] for each in pad.operands)
    names = (each.allocation.name if isinstance(each, Pointer) else None for each in caught)
    if pad.cleanup or not {None, f"@{frame.machine.exception}"}.isdisjoint(names):
        return True
    # Inlining adds the caller's clauses, and counts on the pad to check the selector.
    frame.machine.dispute("an exception passes a landing pad that does not catch it")
    return False


def resume(frame: Frame, op: Resume) -> Block:
    """Go on unwinding."""
    if frame.machine.exception is None:
        raise Undecided("resume has no exception in flight")
    raise Unwind("it unwinds")


def unreachable(frame: Frame, op: Unreachable) -> Block:
    """Undefined."""
    raise UndefinedBehaviour("unreachable is reached")


TERMINATORS: Final[dict[str, Callable[[Frame, Any], Block | None]]] = {
    "ret": ret,
    "br": br,
    "switch": switch,
    "indirectbr": indirectbr,
    "invoke": invoke,
    "callbr": invoke,
    "resume": resume,
    "unreachable": unreachable,
}
