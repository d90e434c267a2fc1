"""Operations on scalars of up to 64 bits, for a whole column of inputs at once.

These restate the interpreter's rules in NumPy, and a test holds each to its rule. A kernel takes
the instruction and its operands' bits. It gives the result's bits, and where the result is poison
although no operand is.
"""

import operator
from collections.abc import Callable
from typing import Any, Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from llconform.reference.ir.execution import POISON, RULES
from llconform.reference.ir.model import DOUBLE, FLOAT, HALF, Compare, Instruction, Type

Column: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Outcome: TypeAlias = tuple[Column, Mask | bool]
Kernel: TypeAlias = Callable[..., Outcome]

FLOAT_FORMATS: Final[dict[Type, tuple[type, type]]] = {
    HALF: (np.float16, np.uint16),
    FLOAT: (np.float32, np.uint32),
    DOUBLE: (np.float64, np.uint64),
}
_RELATIONS: Final[dict[str, Callable[[Column, Column], Mask]]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "gt", "ge", "lt", "le")
}


def ones(type: Type) -> np.uint64:
    return np.uint64((1 << type.primitive_bits) - 1)


def sign_bit(type: Type) -> np.uint64:
    return np.uint64(1 << (type.primitive_bits - 1))


def floats(type: Type, bits: Column) -> Column:
    number, word = FLOAT_FORMATS[type]
    return bits.astype(word).view(number)


def _signed(type: Type, bits: Column) -> Column:
    return ((bits ^ sign_bit(type)) - sign_bit(type)).view(np.int64)


def _bits(type: Type, numbers: Column) -> Column:
    return numbers.astype(np.uint64) & ones(type)


def _magnitude(type: Type, bits: Column) -> Column:
    return np.where(bits & sign_bit(type), -bits & ones(type), bits)


def _broken(op: Instruction, **promises: Callable[[], Column]) -> Mask | bool:
    """Where one of the flags that the instruction has does not hold."""
    broken: Any = False
    for flag in op.flags:
        broken = broken | (promises[flag]() != 0)
    return broken  # type: ignore[no-any-return]


def _add(op: Instruction, a: Column, b: Column) -> Outcome:
    r = (a + b) & ones(op.type)
    return r, _broken(op, nuw=lambda: r < a, nsw=lambda: (a ^ r) & (b ^ r) & sign_bit(op.type))


def _sub(op: Instruction, a: Column, b: Column) -> Outcome:
    r = (a - b) & ones(op.type)
    return r, _broken(op, nuw=lambda: a < b, nsw=lambda: (a ^ b) & (a ^ r) & sign_bit(op.type))


def _mul(op: Instruction, a: Column, b: Column) -> Outcome:
    def exceeds(x: Column, y: Column, limit: Any) -> Column:
        return (x != 0) & (y > limit // np.maximum(x, 1))  # type: ignore[no-any-return]

    def signed_overflow() -> Column:
        sign = sign_bit(op.type)
        limit = np.where((a ^ b) & sign, sign, sign - np.uint64(1))
        return exceeds(_magnitude(op.type, a), _magnitude(op.type, b), limit)

    broken = _broken(op, nuw=lambda: exceeds(a, b, ones(op.type)), nsw=signed_overflow)
    return (a * b) & ones(op.type), broken


def _division(op: Instruction, a: Column, b: Column) -> Outcome:
    """The caller deals with what is undefined."""
    type, is_signed = op.type, op.opcode[0] == "s"
    x, y = (_magnitude(type, a), _magnitude(type, b)) if is_signed else (a, b)
    quotient, remainder = np.divmod(x, np.maximum(y, 1))
    r, sign = (quotient, a ^ b) if op.opcode.endswith("div") else (remainder, a)
    if is_signed:
        r = np.where(sign & sign_bit(type), -r & ones(type), r)
    return r, _broken(op, exact=lambda: remainder)


def _shift(op: Instruction, a: Column, b: Column) -> Outcome:
    type, amount = op.type, b & np.uint64(63)

    def arithmetic(bits: Column) -> Column:
        return _bits(type, _signed(type, bits) >> amount.view(np.int64))

    if op.opcode == "shl":
        r = (a << amount) & ones(type)
    else:
        r = a >> amount if op.opcode == "lshr" else arithmetic(a)
    broken = _broken(
        op,
        nuw=lambda: (r >> amount) ^ a,
        nsw=lambda: arithmetic(r) ^ a,
        exact=lambda: ((r << amount) & ones(type)) ^ a,
    )
    return r, broken | (b >= type.primitive_bits)


def _icmp(op: Compare, a: Column, b: Column) -> Outcome:
    sign = sign_bit(op.left.type)
    x, y = (a ^ sign, b ^ sign) if op.predicate[0] == "s" else (a, b)
    holds = _RELATIONS[op.predicate[-2:]](x, y)
    return holds.astype(np.uint64), _broken(op, samesign=lambda: (a ^ b) & sign)


def _resize(op: Instruction, a: Column) -> Outcome:
    old, new = op.operands[0].type, op.type
    r = _bits(new, _signed(old, a) if op.opcode == "sext" else a)
    return r, _broken(
        op,
        nuw=lambda: r ^ a,
        nsw=lambda: _signed(new, r) ^ _signed(old, a),
        nneg=lambda: a & sign_bit(old),
    )


def _extreme(pick: Callable[[Column, Column], Column], *, is_signed: bool) -> Kernel:
    def extreme(op: Instruction, a: Column, b: Column) -> Outcome:
        bias = sign_bit(op.type) if is_signed else np.uint64(0)
        return pick(a ^ bias, b ^ bias) ^ bias, False

    return extreme


def _float_arithmetic(compute: Callable[[Column, Column], Column]) -> Kernel:
    """The caller deals with a NaN that comes out, whose bits are open."""

    def arithmetic(op: Instruction, a: Column, b: Column) -> Outcome:
        r = compute(floats(op.type, a), floats(op.type, b))
        return r.view(FLOAT_FORMATS[op.type][1]).astype(np.uint64), False

    return arithmetic


def _fcmp(op: Compare, a: Column, b: Column) -> Outcome:
    x, y, predicate = floats(op.left.type, a), floats(op.left.type, b), op.predicate
    relation = _RELATIONS.get(predicate[1:])
    ordered = relation(x, y) if relation else predicate in ("ord", "true")
    unordered = predicate[0] == "u" or predicate == "true"
    return np.where(np.isnan(x) | np.isnan(y), unordered, ordered).astype(np.uint64), False


def _by_the_interpreter(name: str) -> Kernel:
    """For a rare operation on integers: its own rule, one input at a time."""

    def each_input(op: Instruction, *operands: Column) -> Outcome:
        rule, rows = RULES[name], zip(*(each.tolist() for each in operands), strict=True)
        results = [rule(None, op, *row) for row in rows]
        bits = np.array([0 if each is POISON else each for each in results], np.uint64)
        return bits, np.array([each is POISON for each in results])

    return each_input


_RARE: Final = """
    abs scmp ucmp ctpop ctlz cttz bswap bitreverse fshl fshr
    sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat
"""

#: By opcode, or by an intrinsic's name without its types. Poison in gives poison out.
KERNELS: Final[dict[str, Kernel]] = {
    "add": _add,
    "sub": _sub,
    "mul": _mul,
    **dict.fromkeys(("udiv", "sdiv", "urem", "srem"), _division),
    **dict.fromkeys(("shl", "lshr", "ashr"), _shift),
    "and": lambda op, a, b: (a & b, False),
    "or": lambda op, a, b: (a | b, _broken(op, disjoint=lambda: a & b)),
    "xor": lambda op, a, b: (a ^ b, False),
    "icmp": _icmp,
    **dict.fromkeys(("trunc", "zext", "sext", "bitcast"), _resize),
    "llvm.smax": _extreme(np.maximum, is_signed=True),
    "llvm.smin": _extreme(np.minimum, is_signed=True),
    "llvm.umax": _extreme(np.maximum, is_signed=False),
    "llvm.umin": _extreme(np.minimum, is_signed=False),
    "fadd": _float_arithmetic(np.add),
    "fsub": _float_arithmetic(np.subtract),
    "fmul": _float_arithmetic(np.multiply),
    "fdiv": _float_arithmetic(np.divide),
    "fneg": lambda op, a: (a ^ sign_bit(op.type), False),
    "llvm.fabs": lambda op, a: (a & ~sign_bit(op.type), False),
    "fcmp": _fcmp,
    **{f"llvm.{name}": _by_the_interpreter(f"llvm.{name}") for name in _RARE.split()},
}
