"""Operations on the elements of vectors and aggregates."""

from typing import cast

from llconform.reference.ir.model import (
    I1,
    I32,
    ArrayType,
    ExtractElement,
    ExtractValue,
    InsertElement,
    InsertValue,
    IntType,
    Poison,
    ShuffleVector,
    Type,
    Undef,
    Value,
    VectorType,
    element_type,
    null_value,
)
from llconform.strategies.programs.builder import ProgramBuilder
from llconform.strategies.programs.statements import operation, statement


def element_count(type: Type) -> int:
    return type.count if isinstance(type, (ArrayType, VectorType)) else len(type.subtypes)


def _lane(b: ProgramBuilder, type: VectorType) -> Value:
    if not b.chance(0.4):
        return b.number(I32, b.choices.below(type.count))
    return b.below(b.types.word, type.count)


@operation("extractelement", 14, "vector")
def extract_element(b: ProgramBuilder, _: str) -> Value:
    type = b.pick(b.types.vectors)
    return b.emit(ExtractElement(b.value(type), _lane(b, type)))


@operation("insertelement", 20, "vector")
def insert_element(b: ProgramBuilder, _: str) -> Value:
    type = b.pick(b.types.vectors)
    return b.emit(InsertElement(b.value(type), b.value(type.element), _lane(b, type)))


@operation("shufflevector", 12, "vector")
def shuffle(b: ProgramBuilder, _: str) -> Value:
    type = b.pick(b.types.vectors)
    length = b.choices.between(1, 2 * type.count) if b.chance(0.2) else type.count
    mask = [b.choices.below(2 * type.count) for _ in range(length)]
    return b.emit(ShuffleVector(b.value(type), b.operand(type), mask))


def _blank(b: ProgramBuilder, type: Type) -> Value:
    """What a value is built over, element by element."""
    return b.pick((Poison, Undef))(type) if "poison" in b.features else null_value(type)


@statement("splat", 12, "vector")
def splat(b: ProgramBuilder, _: str) -> Value:
    type = b.pick(b.types.vectors)
    first = b.emit(InsertElement(_blank(b, type), b.value(type.element), b.number(I32, 0)))
    return b.emit(ShuffleVector(first, _blank(b, type), [0] * type.count))


@statement("build-vector", 8, "vector")
def build_vector(b: ProgramBuilder, _: str) -> Value:
    type = b.pick(b.types.vectors)
    vector = _blank(b, type)
    for lane in b.choices.shuffled(range(type.count)):
        vector = b.emit(InsertElement(vector, b.operand(type.element), b.number(I32, lane)))
    return vector


@operation("bitcast-vector", 8, "vector")
def reinterpretation(b: ProgramBuilder, _: str) -> Value:
    """Between a vector and the same bits as one integer, or in lanes of another width."""
    type = b.types.vector(b.pick((*b.types.integers, I1)))
    bits = type.primitive_bits
    others: list[Type] = [
        VectorType(lane, bits // lane.bits)
        for lane in b.types.integers
        if bits % lane.bits == 0 and bits // lane.bits <= 16 and lane is not type.element
    ]
    if bits in (8, 16, 32, 64) or ("wide-integer" if bits > 64 else "odd-integer") in b.features:
        others.append(IntType(bits))
    source, result = b.choices.shuffled((type, b.pick(others or [type])))
    return b.cast("bitcast", b.value(source), result)


@operation(
    " ".join(f"vector.reduce.{name}" for name in "add mul and or xor smax smin umax umin".split()),  # noqa: SIM905
    1,
    "vector intrinsic",
)
def reduction(b: ProgramBuilder, name: str) -> Value:
    type = b.types.vector(b.pick(b.types.integers))
    return b.intrinsic(name, type.element, [b.value(type)])


@operation("vector.reduce.fadd vector.reduce.fmul", 1, "vector intrinsic float")
def ordered_reduction(b: ProgramBuilder, name: str) -> Value:
    type = b.types.vector(b.pick(b.types.floats))
    return b.intrinsic(name, type.element, [b.operand(type.element), b.value(type)], type)


def path_into(b: ProgramBuilder, type: Type) -> tuple[list[int], Type]:
    """Indices that lead to something in an aggregate that is not itself an aggregate."""
    indices = []
    while type.is_aggregate:
        indices.append(b.choices.below(element_count(type)))
        type = cast(Type, element_type(type, indices[-1]))
    return indices, type


@statement("extractvalue", 16, "aggregate")
def extract_value(b: ProgramBuilder, _: str) -> Value:
    type = b.pick(b.types.aggregates)
    return b.emit(ExtractValue(b.value(type), path_into(b, type)[0]))


@statement("insertvalue", 24, "aggregate")
def insert_value(b: ProgramBuilder, _: str) -> Value:
    type = b.pick(b.types.aggregates)
    indices, element = path_into(b, type)
    return b.emit(InsertValue(b.value(type), b.value(element), indices))
