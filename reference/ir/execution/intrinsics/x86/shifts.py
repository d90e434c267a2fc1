"""Shifts of the lanes of a vector."""

from typing import Final

from llconform.reference.ir.execution.bit_strings import joined
from llconform.reference.ir.execution.intrinsics.x86.lanes import Lanes, plain, x86
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.rules import width
from llconform.reference.ir.execution.stops import Undecided
from llconform.reference.ir.execution.values import POISON, Bits, Datum
from llconform.reference.ir.model import Call

_OPCODES: Final = {"ll": "shl", "rl": "lshr", "ra": "ashr"}


def _shifted(frame: Frame, op: Call, kind: str, lane: Bits, amount: Bits) -> Bits:
    """Unlike the instruction, a shift by the width or more is defined."""
    if amount is POISON or lane is POISON:
        return POISON
    if not isinstance(amount, int):
        raise Undecided("the amount of an x86 shift is not known")
    if amount >= width(op) and kind != "ra":
        return 0
    return plain(frame, _OPCODES[kind], op.type.scalar, lane, min(amount, width(op) - 1))


@x86("ps(?P<kind>ll|rl|ra)i?.[wdq]")
def by_one_amount(frame: Frame, op: Call, vector: Lanes, count: Bits | Lanes, kind: str) -> Datum:
    """The amount is a number, or the low 64 bits of a vector."""
    amount = joined(count[: 64 // width(op)], width(op)) if isinstance(count, tuple) else count
    return tuple(_shifted(frame, op, kind, lane, amount) for lane in vector)


@x86("ps(?P<kind>ll|rl|ra)v.[wdq]")
def by_lanes(frame: Frame, op: Call, vector: Lanes, amounts: Lanes, kind: str) -> Datum:
    """Each lane has its own amount."""
    return tuple(_shifted(frame, op, kind, *each) for each in zip(vector, amounts, strict=True))
