"""Operations on the elements of vectors and aggregates."""

from collections.abc import Sequence
from typing import TypeAlias, cast

from llconform.reference.ir.execution.choices import over_options
from llconform.reference.ir.execution.estimates import bounds
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.opcodes.constants import undef
from llconform.reference.ir.execution.rules import Op, rule
from llconform.reference.ir.execution.values import (
    POISON,
    Bits,
    Datum,
    Scalar,
    Unknown,
    UnknownKind,
    computed_kind,
    one_of,
)
from llconform.reference.ir.model import ConstantExpr, ExtractValue, InsertValue, ShuffleVector

Vector: TypeAlias = tuple[Scalar, ...]


def _index_kind(index: Unknown, vector: Vector) -> UnknownKind:
    return UnknownKind.POISON if bounds(index)[1] >= len(vector) else computed_kind([index])


@rule("extractelement")
def extractelement(frame: Frame, op: Op, vector: Vector, index: Bits) -> Datum:
    """One lane; poison if there is no such lane."""
    if isinstance(index, Unknown):
        bits = frame.layout.size_in_bits(op.type)
        cover = one_of(vector, bits, _index_kind(index, vector))
        return over_options(
            lambda at: cast(Scalar, extractelement(frame, op, vector, at)), [index], cover, bits
        )
    return POISON if index is POISON or index >= len(vector) else vector[index]


@rule("insertelement")
def insertelement(frame: Frame, op: Op, vector: Vector, value: Scalar, index: Bits) -> Datum:
    """The vector with one lane replaced; all poison if there is no such lane."""
    if isinstance(index, Unknown):
        if bounds(index)[1] >= len(vector) and index.kind is UnknownKind.UNDEF:
            return (POISON,) * len(vector)
        bits, kind = frame.layout.size_in_bits(op.type.scalar), _index_kind(index, vector)
        return tuple(one_of((lane, value), bits, kind) for lane in vector)
    if index is POISON or index >= len(vector):
        return (POISON,) * len(vector)
    return (*vector[:index], value, *vector[index + 1 :])


@rule("shufflevector")
def shufflevector(
    frame: Frame, op: ShuffleVector | ConstantExpr, left: Vector, right: Vector
) -> Datum:
    """The lanes of both that the mask names. An unnamed lane is poison; up to LLVM 16, `undef`."""
    both = left + right

    def unnamed() -> Scalar:
        return POISON if frame.version >= 17 else undef(frame, op.type.scalar)

    mask = op.mask if isinstance(op, ShuffleVector) else op.indices
    if op.type.is_scalable:
        mask *= frame.layout.vscale
    return tuple(both[lane] if lane >= 0 else unnamed() for lane in mask)


@rule("extractvalue")
def extractvalue(frame: Frame, op: ExtractValue, aggregate: Datum) -> Datum:
    """The element that the indices lead to."""
    for index in op.indices:
        aggregate = cast(tuple[Datum, ...], aggregate)[index]
    return aggregate


@rule("insertvalue")
def insertvalue(frame: Frame, op: InsertValue, aggregate: Datum, value: Datum) -> Datum:
    """The aggregate with the element that the indices lead to replaced."""

    def replaced(whole: Datum, indices: Sequence[int]) -> Datum:
        if not indices:
            return value
        parts, index = cast(tuple[Datum, ...], whole), indices[0]
        return (*parts[:index], replaced(parts[index], indices[1:]), *parts[index + 1 :])

    return replaced(aggregate, op.indices)
