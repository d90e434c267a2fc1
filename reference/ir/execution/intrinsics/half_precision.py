"""Conversions of a `half` that is held in an `i16`."""

from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.on_demand import family
from llconform.reference.ir.execution.rules import stand_in
from llconform.reference.ir.execution.values import Bits, Datum
from llconform.reference.ir.model import HALF, Call


@family("convert.to.fp16")
def to_half(frame: Frame, op: Call, value: Bits) -> Datum:
    """As `fptrunc`."""
    like = stand_in("fptrunc", HALF, op.operands[0].type)
    return frame.machine.rules["fptrunc"](frame, like, value)


@family("convert.from.fp16")
def from_half(frame: Frame, op: Call, value: Bits) -> Datum:
    """As `fpext`."""
    like = stand_in("fpext", op.type, HALF, flags=op.flags)
    return frame.machine.rules["fpext"](frame, like, value)
