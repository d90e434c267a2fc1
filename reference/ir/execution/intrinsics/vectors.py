"""Intrinsics on whole vectors."""

from collections.abc import Sequence
from functools import reduce
from itertools import chain, compress
from typing import Final, cast

from llconform.reference.ir.execution.intrinsics.masked import enabled
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.opcodes.elements import Vector
from llconform.reference.ir.execution.rules import Op, require_known, rule, stand_in
from llconform.reference.ir.execution.values import POISON, Datum, Scalar, ones, scalars
from llconform.reference.ir.layout.offsets import signed
from llconform.reference.ir.model import Type, VectorType

#: The rule with which each reduction combines two lanes.
REDUCTIONS: Final = {
    **{name: name for name in ("add", "mul", "and", "or", "xor", "fadd", "fmul")},
    **{name: f"llvm.{name}" for name in ("smax", "smin", "umax", "umin")},
    "fmax": "llvm.maxnum",
    "fmin": "llvm.minnum",
    "fmaximum": "llvm.maximum",
    "fminimum": "llvm.minimum",
}


def combined_in_order(frame: Frame, op: Op, combiner: str, parts: Sequence[Datum]) -> Datum:
    combine = frame.machine.rules[combiner]
    step = stand_in(combiner, op.type, op.type, op.type, flags=op.flags)
    return reduce(lambda total, lane: combine(frame, step, total, lane), parts)


def _enter_reduction(name: str, combiner: str) -> None:
    old_name = f"v2.{name}" if name in ("fadd", "fmul") else name

    @rule(f"llvm.vector.reduce.{name}", f"llvm.experimental.vector.reduce.{old_name}")
    def reduction(frame: Frame, op: Op, *operands: Datum) -> Datum:
        """The lanes combined in order, after the starting value if there is one."""
        return combined_in_order(frame, op, combiner, list(scalars(operands)))


for _name, _combiner in REDUCTIONS.items():
    _enter_reduction(_name, _combiner)


@rule("llvm.vscale")
def vscale(frame: Frame, op: Op) -> Datum:
    """The multiple of its least length that every scalable vector has."""
    vscale = frame.layout.vscale
    return POISON if vscale >> op.type.primitive_bits else vscale


@rule("llvm.vector.reverse", "llvm.experimental.vector.reverse")
def reverse(frame: Frame, op: Op, vector: Vector) -> Datum:
    """The lanes in reverse order."""
    return vector[::-1]


@rule("llvm.stepvector", "llvm.experimental.stepvector")
def stepvector(frame: Frame, op: Op) -> Datum:
    """0, 1, 2 and so on."""
    lane = op.type.scalar.primitive_bits
    return tuple(
        number % (1 << lane) for number in range(frame.layout.size_in_bits(op.type) // lane)
    )


def _start(frame: Frame, part: Type, index: int) -> int:
    return index * (frame.layout.vscale if part.is_scalable else 1)


@rule("llvm.vector.extract", "llvm.experimental.vector.extract")
def extract(frame: Frame, op: Op, vector: Vector, index: int) -> Datum:
    """The lanes from the index on; all poison if some are missing."""
    start, count = _start(frame, op.type, index), frame.layout.lanes(cast(VectorType, op.type))
    return vector[start : start + count] if start + count <= len(vector) else (POISON,) * count


@rule("llvm.vector.insert", "llvm.experimental.vector.insert")
def insert(frame: Frame, op: Op, vector: Vector, part: Vector, index: int) -> Datum:
    """The vector with the lanes from the index on replaced; all poison if some are missing."""
    start = _start(frame, op.operands[1].type, index)
    if start + len(part) > len(vector):
        return (POISON,) * len(vector)
    return (*vector[:start], *part, *vector[start + len(part) :])


def _window(left: Vector, right: Vector, start: int) -> Vector:
    count = len(left)
    return (left + right)[start : start + count] if 0 <= start <= count else (POISON,) * count


@rule("llvm.vector.splice", "llvm.experimental.vector.splice")
def splice(frame: Frame, op: Op, left: Vector, right: Vector, offset: int) -> Datum:
    """One vector's worth of both. A negative offset counts from the end of the first."""
    start = signed(offset, 32)
    return _window(left, right, start if start >= 0 else len(left) + start)


@rule("llvm.vector.splice.left")
def splice_left(frame: Frame, op: Op, left: Vector, right: Vector, offset: Scalar) -> Datum:
    """The same, counted from the start of the first."""
    return _window(left, right, require_known(offset, "the offset of a splice"))


@rule("llvm.vector.splice.right")
def splice_right(frame: Frame, op: Op, left: Vector, right: Vector, offset: Scalar) -> Datum:
    """The same, counted back from its end."""
    return _window(left, right, len(left) - require_known(offset, "the offset of a splice"))


@rule("llvm.experimental.vector.interleave2", *(f"llvm.vector.interleave{n}" for n in range(2, 9)))
def interleave(frame: Frame, op: Op, *vectors: Vector) -> Datum:
    """A lane from each in turn."""
    return tuple(chain.from_iterable(zip(*vectors, strict=True)))


@rule(
    "llvm.experimental.vector.deinterleave2", *(f"llvm.vector.deinterleave{n}" for n in range(2, 9))
)
def deinterleave(frame: Frame, op: Op, vector: Vector) -> Datum:
    """The inverse."""
    count = len(op.type.subtypes)
    return tuple(vector[start::count] for start in range(count))


@rule("llvm.get.active.lane.mask")
def active_lane_mask(frame: Frame, op: Op, base: Scalar, limit: Scalar) -> Datum:
    """For each lane, whether the base plus its number is below the limit, without wrapping."""
    count = frame.layout.lanes(cast(VectorType, op.type))
    if POISON in (base, limit):
        return (POISON,) * count
    left = require_known(limit, "a trip count") - require_known(base, "an index")
    return tuple(int(lane < left) for lane in range(count))


@rule("llvm.experimental.get.vector.length")
def vector_length(frame: Frame, op: Op, count: Scalar, lanes: int, is_scalable: int) -> Datum:
    """All that remain if they fit a vector, and otherwise some number that does."""
    most, left = (
        lanes * (frame.layout.vscale if is_scalable else 1),
        require_known(count, "a count"),
    )
    return min(left, most)


@rule("llvm.experimental.cttz.elts")
def trailing_zero_lanes(frame: Frame, op: Op, vector: Vector, zero_is_poison: int) -> Datum:
    """How many lanes from the first are zero. For all of them, poison on request."""
    for count, lane in enumerate(vector):
        if lane is POISON or require_known(lane, "a lane that is counted"):
            return POISON if lane is POISON else count & ones(op.type.primitive_bits)
    return POISON if zero_is_poison else len(vector) & ones(op.type.primitive_bits)


@rule("llvm.experimental.vector.extract.last.active")
def last_active(frame: Frame, op: Op, vector: Vector, mask: Vector, otherwise: Scalar) -> Datum:
    """The last lane that the mask enables, if there is one."""
    return [otherwise, *compress(vector, enabled(mask))][-1]


@rule("llvm.experimental.vector.compress")
def compressed(frame: Frame, op: Op, vector: Vector, mask: Vector, others: Vector) -> Datum:
    """The enabled lanes, moved to the front of the last operand."""
    front = tuple(compress(vector, enabled(mask)))
    return front + others[len(front) :]
