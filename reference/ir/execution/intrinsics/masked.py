"""Loads and stores of those lanes that a mask enables. Other lanes touch no memory."""

from collections.abc import Sequence
from typing import cast

from llconform.reference.ir.execution import access
from llconform.reference.ir.execution.encoding import encode
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.memory import is_aligned
from llconform.reference.ir.execution.opcodes.accesses import decoded
from llconform.reference.ir.execution.opcodes.elements import Vector
from llconform.reference.ir.execution.rules import rule
from llconform.reference.ir.execution.stops import Undecided, UndefinedBehaviour
from llconform.reference.ir.execution.values import Datum, Pointer, Scalar
from llconform.reference.ir.model import Call, Type


def enabled(mask: Vector) -> list[bool]:
    if not all(isinstance(lane, int) for lane in mask):
        raise Undecided("a lane of a mask is poison or not known")
    return [lane == 1 for lane in mask]


def _alignment(frame: Frame, op: Call, index: int, rest: Sequence[Datum]) -> int:
    """An argument up to LLVM 21, and since then an attribute of the pointer."""
    if isinstance(rest[0], tuple):
        return 1
    if not isinstance(rest[0], int):
        raise Undecided("an attribute makes the alignment of a masked access poison")
    return rest[0] or frame.layout.abi_alignment((op.operands[0] if index else op).type.scalar)


def consecutive(
    frame: Frame, element: Type, base: Scalar, active: Sequence[bool], align: int
) -> list[Scalar]:
    """A pointer for each lane of a vector in memory."""
    if frame.layout.size_in_bits(element) % 8:
        raise Undecided("a masked access to lanes that are not whole bytes is not modelled")
    if not isinstance(base, Pointer):
        return [base] * len(active)
    if any(active) and is_aligned(base, align) is False:
        raise UndefinedBehaviour(f"{base} need not be aligned to {align} bytes")
    size = frame.layout.store_size(element)
    return [base.moved(lane * size) for lane in range(len(active))]


def gathered(
    frame: Frame,
    op: Call,
    pointers: Sequence[Scalar],
    active: Sequence[bool],
    others: Vector,
    align: int = 1,
) -> Datum:
    element, type = op.type.scalar, op.operands[0].type
    size = frame.layout.store_size(element)

    def load(pointer: Scalar) -> Datum:
        place = access.locate(frame, type, pointer, size, align)
        return decoded(frame, element, access.load(frame, op, place, size))

    lanes = zip(pointers, active, others, strict=True)
    return tuple(load(pointer) if is_active else other for pointer, is_active, other in lanes)


def scattered(
    frame: Frame,
    op: Call,
    pointers: Sequence[Scalar],
    active: Sequence[bool],
    values: Vector,
    align: int = 1,
    *,
    value_at: int = 0,
    pointer_at: int = 1,
) -> Datum:
    element, type = op.operands[value_at].type.scalar, op.operands[pointer_at].type
    for pointer, is_active, value in zip(pointers, active, values, strict=True):
        if is_active:
            data = encode(element, value, frame.layout)
            place = access.locate(frame, type, pointer, len(data), align)
            access.store(frame, op, place, data)
    return ()


@rule("llvm.masked.load")
def masked_load(frame: Frame, op: Call, base: Scalar, *rest: Datum) -> Datum:
    """The enabled lanes from memory, and the others from the last operand."""
    active = enabled(cast(Vector, rest[-2]))
    pointers = consecutive(frame, op.type.scalar, base, active, _alignment(frame, op, 0, rest))
    return gathered(frame, op, pointers, active, cast(Vector, rest[-1]))


@rule("llvm.masked.store")
def masked_store(frame: Frame, op: Call, values: Vector, base: Scalar, *rest: Datum) -> Datum:
    """Store the enabled lanes."""
    active, element = enabled(cast(Vector, rest[-1])), op.operands[0].type.scalar
    pointers = consecutive(frame, element, base, active, _alignment(frame, op, 1, rest))
    return scattered(frame, op, pointers, active, values)


@rule("llvm.masked.gather")
def masked_gather(frame: Frame, op: Call, pointers: Vector, *rest: Datum) -> Datum:
    """As a masked load, with a pointer for each lane."""
    active, align = enabled(cast(Vector, rest[-2])), _alignment(frame, op, 0, rest)
    return gathered(frame, op, pointers, active, cast(Vector, rest[-1]), align)


@rule("llvm.masked.scatter")
def masked_scatter(frame: Frame, op: Call, values: Vector, pointers: Vector, *rest: Datum) -> Datum:
    """As a masked store, with a pointer for each lane, from the first lane to the last."""
    active, align = enabled(cast(Vector, rest[-1])), _alignment(frame, op, 1, rest)
    return scattered(frame, op, pointers, active, values, align)


def _packed(frame: Frame, element: Type, base: Scalar, active: Sequence[bool]) -> list[Scalar]:
    pointers = consecutive(frame, element, base, active, 1)
    return [pointers[sum(active[:lane])] for lane in range(len(active))]


@rule("llvm.masked.expandload")
def expandload(frame: Frame, op: Call, base: Scalar, mask: Vector, others: Vector) -> Datum:
    """Consecutive elements, spread over the enabled lanes."""
    active = enabled(mask)
    return gathered(frame, op, _packed(frame, op.type.scalar, base, active), active, others)


@rule("llvm.masked.compressstore")
def compressstore(frame: Frame, op: Call, values: Vector, base: Scalar, mask: Vector) -> Datum:
    """The enabled lanes, stored one after another."""
    active = enabled(mask)
    pointers = _packed(frame, op.operands[0].type.scalar, base, active)
    return scattered(frame, op, pointers, active, values)
