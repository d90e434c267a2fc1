"""Operations on floats, as `kernels` has those on integers, but without fast-math flags.

A kernel here gives the result's bits, and where other results are allowed too.
"""

from collections.abc import Callable
from typing import Any, Final

import numpy as np

from llconform.reference.ir.model import DOUBLE, FLOAT, HALF, Compare, FloatType, Instruction, Type
from llconform.strategies.inputs.screen.kernels import (
    RELATIONS,
    Column,
    Kernel,
    Mask,
    Outcome,
    ones,
    sign_bit,
    signed,
    width,
)

FLOAT_FORMATS: Final[dict[Type, tuple[type, type]]] = {
    HALF: (np.float16, np.uint16),
    FLOAT: (np.float32, np.uint32),
    DOUBLE: (np.float64, np.uint64),
}


def floats(type: Type, bits: Column) -> Column:
    number, word = FLOAT_FORMATS[type.scalar]
    return bits.astype(word).view(number)


def _limits(type: Type) -> tuple[int, int]:
    """The bits of the least normal number, and of infinity."""
    scalar = type.scalar
    assert isinstance(scalar, FloatType)
    least = 1 << scalar.significand_bits
    return least, (1 << (scalar.bits - 1)) - least


def magnitude(type: Type, bits: Column) -> Column:
    return bits & (sign_bit(type) - np.uint64(1))


def in_classes(type: Type, bits: Column, classes: int) -> Mask:
    """`classes` is a mask, as `nofpclass` has it."""
    least, infinity = _limits(type)
    starts = np.array((1, least, infinity, infinity + 1, infinity + least // 2), np.uint64)
    # Zero, subnormal, normal, infinite, signaling and quiet: the positive ones, then the negative.
    members = [bool(classes >> bit & 1) for bit in (6, 7, 8, 9, 0, 1, 5, 4, 3, 2, 0, 1)]
    kind = starts.searchsorted(magnitude(type, bits), "right")
    return np.array(members)[kind + 6 * (bits >= sign_bit(type))]


def is_nan(type: Type, bits: Column) -> Mask:
    return magnitude(type, bits) > _limits(type)[1]


def is_infinite(type: Type, bits: Column) -> Mask:
    return magnitude(type, bits) == _limits(type)[1]  # type: ignore[no-any-return]


def _rounded(op: Instruction, numbers: Column) -> Outcome:
    """The bits of a NaN are open."""
    number, word = FLOAT_FORMATS[op.type.scalar]
    bits: Column = numbers.astype(number, copy=False).view(word).astype(np.uint64)
    return bits, is_nan(op.type, bits)


def _arithmetic(compute: Callable[..., Column]) -> Kernel:
    def arithmetic(op: Instruction, *operands: Column) -> Outcome:
        return _rounded(op, compute(*(floats(op.operands[0].type, each) for each in operands)))

    return arithmetic


def _round_half_away(x: Column) -> Column:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def _extreme(*, is_max: bool, prefers_numbers: bool, is_loose: bool = False) -> Kernel:
    def extreme(op: Instruction, a: Column, b: Column) -> Outcome:
        type, sign = op.type, sign_bit(op.type)
        x, y = (np.where(each & sign, each ^ ones(type), each | sign) for each in (a, b))
        a_is_nan, b_is_nan = is_nan(type, a), is_nan(type, b)
        takes_a = np.where(a_is_nan | b_is_nan, b_is_nan == prefers_numbers, (x > y) == is_max)
        result = np.where(takes_a, a, b)
        is_open = is_nan(type, result)
        if is_loose:
            is_open |= (
                in_classes(type, a, 1) | in_classes(type, b, 1) | (magnitude(type, a | b) == 0)
            )
        return result, is_open

    return extreme


def _fcmp(op: Compare, a: Column, b: Column) -> Outcome:
    x, y, predicate = floats(op.left.type, a), floats(op.left.type, b), op.predicate
    relation = RELATIONS.get(predicate[1:])
    ordered = relation(x, y) if relation else predicate in ("ord", "true")
    unordered = predicate[0] == "u" or predicate == "true"
    return np.where(np.isnan(x) | np.isnan(y), unordered, ordered).astype(np.uint64), False


def _class_test(op: Instruction, a: Column, classes: Column) -> Outcome:
    return in_classes(op.operands[0].type, a, int(classes[0])).astype(np.uint64), False


def _ldexp(op: Instruction, a: Column, exponent: Column) -> Outcome:
    """A narrower number is scaled exactly as a double, and so is rounded once."""
    power = signed(op.operands[1].type, exponent).clip(-4000, 4000).astype(np.int32)
    return _rounded(op, np.ldexp(floats(op.type, a).astype(np.float64), power))


def _multiply_add(op: Instruction, a: Column, b: Column, c: Column) -> Outcome:
    """Sure only where the product is exact, so that it is the same fused or not."""
    x, y, z = (floats(op.type, each) for each in (a, b, c))
    product, is_exact = x * y, np.ones(a.shape, np.bool_)
    if op.type.scalar is DOUBLE:  # The product of two floats is exact as a double.
        is_exact = (x.astype(np.float32) == x) & (y.astype(np.float32) == y)
    is_exact &= x.astype(np.float64) * y == product
    bits, is_open = _rounded(op, product + z)
    return bits, is_open | ~is_exact


def _copysign(op: Instruction, a: Column, b: Column) -> Outcome:
    return magnitude(op.type, a) | b & sign_bit(op.type), False


def to_integer(op: Instruction, a: Column) -> Outcome:
    """Unlike the others, it gives where the result is poison."""
    whole: Any = np.trunc(floats(op.operands[0].type, a).astype(np.float64))
    least = -(2.0 ** (width(op.type) - 1)) if op.opcode == "fptosi" else 0.0
    fits = (whole >= least) & (whole < (-least or 2.0 ** width(op.type)))
    size = np.where(fits, np.abs(whole), 0).astype(np.uint64)
    return np.where(whole < 0, -size, size) & ones(op.type), ~fits


FLOAT_KERNELS: Final[dict[str, Kernel]] = {
    "fadd": _arithmetic(np.add),
    "fsub": _arithmetic(np.subtract),
    "fmul": _arithmetic(np.multiply),
    "fdiv": _arithmetic(np.divide),
    "frem": _arithmetic(np.fmod),
    **dict.fromkeys(("fpext", "fptrunc", "llvm.canonicalize"), _arithmetic(lambda x: x)),
    "uitofp": _rounded,
    "sitofp": lambda op, a: _rounded(op, signed(op.operands[0].type, a)),
    "llvm.sqrt": _arithmetic(np.sqrt),
    "llvm.floor": _arithmetic(np.floor),
    "llvm.ceil": _arithmetic(np.ceil),
    "llvm.trunc": _arithmetic(np.trunc),
    "llvm.round": _arithmetic(_round_half_away),
    **dict.fromkeys(("llvm.rint", "llvm.nearbyint", "llvm.roundeven"), _arithmetic(np.rint)),
    **{
        f"llvm.{name}{suffix}": _extreme(
            is_max=name == "max", prefers_numbers=suffix != "imum", is_loose=suffix == "num"
        )
        for name in ("min", "max")
        for suffix in ("imum", "imumnum", "num")
    },
    "fneg": lambda op, a: (a ^ sign_bit(op.type), False),
    "llvm.fabs": lambda op, a: (magnitude(op.type, a), False),
    **dict.fromkeys(("llvm.fma", "llvm.fmuladd"), _multiply_add),
    "llvm.ldexp": _ldexp,
    "llvm.copysign": _copysign,
    "fcmp": _fcmp,
    "llvm.is.fpclass": _class_test,
}
