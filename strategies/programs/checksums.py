"""Folding values into one word, so that what a program computes shows in its result."""

from llconform.reference.ir.model import (
    I32,
    ExtractElement,
    ExtractValue,
    FloatType,
    IntType,
    Value,
    VectorType,
)
from llconform.strategies.programs.builder import ProgramBuilder
from llconform.strategies.programs.vectors_and_aggregates import path_into

_MOST_PARTS = 3


def mixed(b: ProgramBuilder, total: Value, value: Value) -> Value:
    """`total` changed by `value`, in a way that depends on the order of mixing."""
    if value.type.is_aggregate:
        rounds = b.choices.deletable(range(_MOST_PARTS))
        for path in dict.fromkeys(tuple(path_into(b, value.type)[0]) for _ in rounds):
            total = mixed(b, total, b.emit(ExtractValue(value, path)))
        return total
    if isinstance(value.type, VectorType):
        for lane in b.choices.deletable(b.choices.shuffled(range(value.type.count))[:_MOST_PARTS]):
            total = mixed(b, total, b.emit(ExtractElement(value, b.number(I32, lane))))
        return total
    if isinstance(value.type, FloatType):
        value = b.cast("bitcast", b.without_nan(value), IntType(value.type.bits))
    bits = value.type.primitive_bits
    if excess := max(0, bits - total.type.primitive_bits):
        value = b.binary("xor", value, b.binary("lshr", value, excess))
    if b.multiplies and b.chance(0.8):
        total = b.binary("mul", total, b.pick((3, 5, 33)))
    return b.binary(b.sum_opcode, total, b.resized(value, total.type))
