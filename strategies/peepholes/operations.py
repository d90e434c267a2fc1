"""Operations by kind, and those of their details that have to be drawn."""

from collections.abc import Callable
from typing import Final

from llconform.reference.ir.model import (
    I1,
    I32,
    I64,
    X86_FP80,
    Cast,
    ConstantInt,
    FloatType,
    IntType,
    ModelError,
    StructType,
    Value,
    VectorType,
)
from llconform.reference.ir.model.opcodes import FLOAT_PREDICATES, INTEGER_PREDICATES
from llconform.strategies.peepholes.writer import Writer

ARITHMETIC: Final = ("add", "sub", "mul", "and", "or", "xor", "add", "sub", "and", "or", "xor")
SHIFTS: Final = ("shl", "lshr", "ashr")
DIVISIONS: Final = ("udiv", "sdiv", "urem", "srem")
FLOAT_ARITHMETIC: Final = ("fadd", "fsub", "fmul", "fdiv", "fadd", "fsub", "fmul")
BINARY: Final = frozenset((*ARITHMETIC, *SHIFTS, *DIVISIONS, *FLOAT_ARITHMETIC, "frem"))
EXTREMES: Final = ("smin", "smax", "umin", "umax")
SATURATING: Final = ("sadd.sat", "uadd.sat", "ssub.sat", "usub.sat", "sshl.sat", "ushl.sat")
OVERFLOWING: Final = tuple(f"{s}{op}.with.overflow" for s in "su" for op in ("add", "sub", "mul"))
FLOAT_EXTREMES: Final = ("minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum")
FLOAT_UNARY: Final = ("fabs", "sqrt", "floor", "ceil", "trunc", "round", "rint", "canonicalize")
REDUCTIONS: Final = tuple(
    f"vector.reduce.{name}" for name in ("add", "mul", "and", "or", "xor", *EXTREMES)
)
_PREDICATES: Final = (*INTEGER_PREDICATES, "eq", "ne", "eq", "ult", "slt", "sgt", "ugt")


def predicate(w: Writer, x: Value) -> str:
    is_float = isinstance(x.type.scalar, FloatType)
    return w.choices.pick(FLOAT_PREDICATES[1:-1] if is_float else _PREDICATES)


def class_test(w: Writer, x: Value) -> Value:
    classes = ConstantInt(I32, float_classes(w))
    return w.intrinsic("is.fpclass", x, classes, result=x.type.with_scalar(I1))


def float_classes(w: Writer) -> int:
    """A mask, as `nofpclass` and `llvm.is.fpclass` take it."""
    groups = (0x003, 0x204, 0x060, 0x090, 0x108, 0x03C, 0x3C0, 0x020, 0x040, 0x004, 0x200)
    return w.choices.pick(groups) | w.choices.pick((0, 0, 3, w.choices.pick(groups)))


def overflowing(w: Writer, name: str, a: Value, b: Value) -> Value:
    return w.intrinsic(name, a, b, result=StructType((a.type, a.type.with_scalar(I1))))


def lane(w: Writer, count: int) -> Value:
    """An index. One that is computed may be out of range."""
    if w.choices.chance(0.15):
        return w.value(w.choices.pick((I32, IntType(2))))
    return ConstantInt(w.choices.pick((I64, I64, I32)), w.choices.below(count))


def mask(w: Writer, lanes: int, length: int) -> list[int]:
    """For a shuffle of two vectors with so many lanes."""
    choices, start = w.choices, w.choices.below(lanes)
    shape: Callable[[int], int] = choices.pick(
        (
            lambda at: choices.below(2 * lanes),
            lambda at: choices.below(lanes),
            lambda at: at % lanes + lanes * choices.below(2),
            lambda at: start,
            lambda at: 0,
            lambda at: at,
            lambda at: lanes - 1 - at % lanes,
            lambda at: at + start,
            lambda at: at // 2 + at % 2 * lanes,
        )
    )
    holes = choices.pick((0.0, 0.0, 0.25))
    return [-1 if choices.chance(holes) else shape(at) % (2 * lanes) for at in range(length)]


def with_other_lanes(w: Writer, x: Value) -> Value:
    """The same bits in integer lanes, whose width need not divide this one."""
    if x.type.scalar is X86_FP80:
        raise ModelError("not all of its bit patterns are numbers")
    bits = x.type.primitive_bits
    count = w.one_of([n for n in (1, 2, 3, 4, 8) if bits % n == 0 and 0 < bits // n <= 64])
    type = IntType(bits) if count == 1 else VectorType(IntType(bits // count), count)
    return w.add(Cast("bitcast", x, type))
