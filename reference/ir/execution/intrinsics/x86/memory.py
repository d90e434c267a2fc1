"""Loads and stores of the lanes in which a mask is negative. They need no alignment."""

from llconform.reference.ir.execution.intrinsics.masked import (
    consecutive,
    enabled,
    gathered,
    scattered,
)
from llconform.reference.ir.execution.intrinsics.x86.lanes import Lanes, signs, x86
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.values import Datum, Scalar
from llconform.reference.ir.model import Call


def _places(frame: Frame, op: Call, base: Scalar, mask: Lanes) -> tuple[list[Scalar], list[bool]]:
    type = op.operands[1].type
    active = enabled(signs(frame, mask, type))
    return consecutive(frame, type.scalar, base, active, 1), active


@x86("maskload.(?:p[sd]|[dq])")
def masked_load(frame: Frame, op: Call, base: Scalar, mask: Lanes) -> Datum:
    """The other lanes are zero."""
    return gathered(frame, op, *_places(frame, op, base, mask), (0,) * len(mask))


@x86("maskstore.(?:p[sd]|[dq])")
def masked_store(frame: Frame, op: Call, base: Scalar, mask: Lanes, values: Lanes) -> Datum:
    """The other lanes touch no memory."""
    return scattered(frame, op, *_places(frame, op, base, mask), values, value_at=2, pointer_at=0)


@x86("maskmov.dqu")
def masked_store_of_bytes(
    frame: Frame, op: Call, values: Lanes, mask: Lanes, base: Scalar
) -> Datum:
    """The same, with the pointer last."""
    return scattered(frame, op, *_places(frame, op, base, mask), values, pointer_at=2)
