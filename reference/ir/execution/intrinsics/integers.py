"""Intrinsics on integers."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import product

from llconform.reference.ir.execution.choices import any_of
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.rules import (
    RULES,
    Op,
    lanewise,
    result_width,
    scalar_rule,
    stand_in,
    strict,
    width,
)
from llconform.reference.ir.execution.stops import Undecided, UndefinedBehaviour
from llconform.reference.ir.execution.values import POISON, Bits, Datum, Scalar, ones
from llconform.reference.ir.layout.offsets import signed, unsigned
from llconform.reference.ir.model import I1

Reading = Callable[[int, int], int]
Arithmetic = Callable[[int, int], int]


@scalar_rule("llvm.abs", can_poison=True)
def absolute(op: Op, a: int, least_is_poison: int) -> Bits:
    """The magnitude. That of the least number is itself, or poison on request."""
    bits = width(op)
    return POISON if least_is_poison and a == 1 << (bits - 1) else abs(signed(a, bits))


@scalar_rule("llvm.smax")
def smax(op: Op, a: int, b: int) -> Bits:
    """The greater, read as signed."""
    return a if signed(a, width(op)) > signed(b, width(op)) else b


@scalar_rule("llvm.smin")
def smin(op: Op, a: int, b: int) -> Bits:
    """The lesser, read as signed."""
    return a if signed(a, width(op)) < signed(b, width(op)) else b


@scalar_rule("llvm.umax")
def umax(op: Op, a: int, b: int) -> Bits:
    """The greater, read as unsigned."""
    return max(a, b)


@scalar_rule("llvm.umin")
def umin(op: Op, a: int, b: int) -> Bits:
    """The lesser, read as unsigned."""
    return min(a, b)


@scalar_rule("llvm.scmp")
def scmp(op: Op, a: int, b: int) -> Bits:
    """-1, 0 or 1 as the first is less, equal or greater, read as signed."""
    return ucmp(op, signed(a, width(op)), signed(b, width(op)))


@scalar_rule("llvm.ucmp")
def ucmp(op: Op, a: int, b: int) -> Bits:
    """-1, 0 or 1 as the first is less, equal or greater, read as unsigned."""
    return unsigned((a > b) - (a < b), result_width(op))


@scalar_rule("llvm.ctpop")
def ctpop(op: Op, a: int) -> Bits:
    """How many bits are set."""
    return a.bit_count()


@scalar_rule("llvm.ctlz", can_poison=True)
def ctlz(op: Op, a: int, zero_is_poison: int = 0) -> Bits:
    """How many zeros are above the highest set bit. For zero, the width, or poison on request."""
    return POISON if zero_is_poison and not a else width(op) - a.bit_length()


@scalar_rule("llvm.cttz", can_poison=True)
def cttz(op: Op, a: int, zero_is_poison: int = 0) -> Bits:
    """How many zeros are below the lowest set bit. For zero, the width, or poison on request."""
    if not a:
        return POISON if zero_is_poison else width(op)
    return (a & -a).bit_length() - 1


@scalar_rule("llvm.bswap")
def bswap(op: Op, a: int) -> Bits:
    """The bytes in reverse order."""
    return int.from_bytes(a.to_bytes(width(op) // 8, "little"), "big")


@scalar_rule("llvm.bitreverse")
def bitreverse(op: Op, a: int) -> Bits:
    """The bits in reverse order."""
    return int(f"{a:0{width(op)}b}"[::-1], 2)


@scalar_rule("llvm.fshl")
def fshl(op: Op, high: int, low: int, amount: int) -> Bits:
    """The high half of the two joined and shifted left, by the amount modulo the width."""
    bits = width(op)
    return unsigned((high << bits | low) << amount % bits >> bits, bits)


@scalar_rule("llvm.fshr")
def fshr(op: Op, high: int, low: int, amount: int) -> Bits:
    """The low half of the two joined and shifted right, by the amount modulo the width."""
    bits = width(op)
    return unsigned((high << bits | low) >> amount % bits, bits)


def carryless_product(a: int, b: int) -> int:
    return reduce(operator.xor, (a << bit for bit in range(b.bit_length()) if b >> bit & 1), 0)


@scalar_rule("llvm.clmul")
def clmul(op: Op, a: int, b: int) -> Bits:
    """The low bits of the product without carries."""
    return unsigned(carryless_product(a, b), width(op))


def clamped(exact: int, bits: int, read: Reading) -> int:
    least = -1 << (bits - 1) if read is signed else 0
    return unsigned(min(max(exact, least), least + ones(bits)), bits)


def _enter_saturating(name: str, compute: Arithmetic, read: Reading) -> None:
    @scalar_rule(name)
    def saturating(op: Op, a: int, b: int) -> Bits:
        """The exact result, or the nearest number that fits."""
        bits = width(op)
        return clamped(compute(read(a, bits), read(b, bits)), bits, read)


def _enter_saturating_shift(name: str, read: Reading) -> None:
    @scalar_rule(name, can_poison=True)
    def saturating_shift(op: Op, a: int, amount: int) -> Bits:
        """The exact left shift, or the nearest number that fits. Poison from the width up."""
        bits = width(op)
        return POISON if amount >= bits else clamped(read(a, bits) << amount, bits, read)


def _enter_fixed_point(name: str, read: Reading, *, divides: bool, saturates: bool) -> None:
    @scalar_rule(name, can_poison=True)
    def fixed_point(op: Op, a: int, b: int, scale: int) -> Scalar:
        """The product or quotient of numbers with so many fractional bits, rounded either way."""
        bits = width(op)
        left, right = read(a, bits), read(b, bits)
        if divides and not right:
            raise UndefinedBehaviour("fixed-point division by zero")
        exact = Fraction(left << scale, right) if divides else Fraction(left * right, 1 << scale)
        wholes = (math.floor(exact), math.ceil(exact))
        if not saturates and any(read(whole, bits) != whole for whole in wholes):
            raise Undecided("fixed-point arithmetic overflows")
        return any_of([clamped(whole, bits, read) for whole in wholes], bits)


def _enter_with_overflow(name: str, opcode: str, compute: Arithmetic, read: Reading) -> None:
    def overflows(op: Op, a: int, b: int) -> Bits:
        exact = compute(read(a, width(op)), read(b, width(op)))
        return int(read(exact, width(op)) != exact)

    overflow = lanewise(strict(overflows))

    def with_overflow(frame: Frame, op: Op, a: Datum, b: Datum) -> Datum:
        """The wrapped result, and whether it differs from the exact one."""
        type = op.operands[0].type
        return (
            frame.machine.rules[opcode](frame, stand_in(opcode, type, type, type), a, b),
            overflow(frame, stand_in(name, type.with_scalar(I1), type, type), a, b),
        )

    RULES[name] = with_overflow


for _sign, _read in (("s", signed), ("u", unsigned)):
    _enter_saturating(f"llvm.{_sign}add.sat", operator.add, _read)
    _enter_saturating(f"llvm.{_sign}sub.sat", operator.sub, _read)
    _enter_saturating_shift(f"llvm.{_sign}shl.sat", _read)
    for _opcode, _suffix in product(("mul", "div"), ("", ".sat")):
        _name = f"llvm.{_sign}{_opcode}.fix{_suffix}"
        _enter_fixed_point(_name, _read, divides=_opcode == "div", saturates=bool(_suffix))
    for _opcode in ("add", "sub", "mul"):
        _compute = getattr(operator, _opcode)
        _enter_with_overflow(f"llvm.{_sign}{_opcode}.with.overflow", _opcode, _compute, _read)
