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
from llconform.strategies.programs.elements import path_into
from llconform.strategies.programs.writer import Writer

_MOST_PARTS = 3


def mixed(w: Writer, total: Value, value: Value) -> Value:
    """`total` changed by `value`, in a way that depends on the order of mixing."""
    if value.type.is_aggregate:
        for path in dict.fromkeys(tuple(path_into(w, value.type)[0]) for _ in range(_MOST_PARTS)):
            total = mixed(w, total, w.emit(ExtractValue(value, path)))
        return total
    if isinstance(value.type, VectorType):
        for lane in w.choices.shuffled(range(value.type.count))[:_MOST_PARTS]:
            total = mixed(w, total, w.emit(ExtractElement(value, w.number(I32, lane))))
        return total
    if isinstance(value.type, FloatType):
        value = w.cast("bitcast", w.without_nan(value), IntType(value.type.bits))
    bits = value.type.primitive_bits
    if excess := max(0, bits - total.type.primitive_bits):
        value = w.binary("xor", value, w.binary("lshr", value, excess))
    if w.multiplies and w.choices.chance(0.8):
        total = w.binary("mul", total, w.choices.pick((3, 5, 33)))
    return w.binary(w.sum_opcode, total, w.resized(value, total.type))
