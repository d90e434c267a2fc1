"""Intrinsics on floats."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Final

from llconform.reference.ir.execution import reals
from llconform.reference.ir.execution.fast_math import (
    arithmetic,
    numeric,
    operand_format,
    real_rule,
    result,
    sign_rule,
    with_sign,
)
from llconform.reference.ir.execution.intrinsics.integers import Reading, clamped
from llconform.reference.ir.execution.reals import Real
from llconform.reference.ir.execution.rules import RULES, Op, lanewise, result_width, width
from llconform.reference.ir.execution.values import Bits, unknown
from llconform.reference.ir.layout.offsets import signed, unsigned

#: A power of two that takes any number of any format out of range.
_BEYOND_EVERY_RANGE: Final = 1 << 16


def _is_nan(a: Real) -> bool:
    return isinstance(a, float) and math.isnan(a)


@sign_rule("llvm.fabs")
def fabs(op: Op, a: Bits) -> Bits:
    """The operand with its sign bit cleared."""
    return with_sign(operand_format(op), a, 0)


@sign_rule("llvm.copysign")
def copysign(op: Op, a: Bits, b: Bits) -> Bits:
    """The first operand with the sign bit of the second."""
    return with_sign(operand_format(op), a, b)


@real_rule("llvm.canonicalize")
def canonicalize(op: Op, a: Real) -> Real:
    """The same number."""
    return a


@real_rule("llvm.sqrt")
def sqrt(op: Op, a: Real) -> Real:
    """The square root; NaN below zero."""
    return reals.square_root(a, width(op))


@real_rule("llvm.fma")
def fma(op: Op, a: Real, b: Real, c: Real) -> Real:
    """`a * b + c`, rounded once."""
    return reals.add(reals.multiply(a, b), c)


@real_rule("llvm.fmuladd")
def fmuladd(op: Op, a: Real, b: Real, c: Real) -> list[Real]:
    """`a * b + c`, with the product rounded or not as the target likes."""
    type, product = operand_format(op), reals.multiply(a, b)
    return [reals.add(product, c), reals.add(reals.to_real(type, reals.rounded(type, product)), c)]


def _enter_rounding(name: str, to_whole: Callable[[Fraction], int]) -> None:
    @real_rule(name)
    def rounding(op: Op, a: Real) -> Real:
        """A whole number near the operand, with the same sign even if it is zero."""
        return a if isinstance(a, float) else reals.exact(to_whole(a), zero_is_negative=a < 0)


_enter_rounding("llvm.floor", math.floor)
_enter_rounding("llvm.ceil", math.ceil)
_enter_rounding("llvm.trunc", math.trunc)
_enter_rounding("llvm.round", lambda a: math.trunc(a + Fraction(1 if a > 0 else -1, 2)))
_enter_rounding("llvm.roundeven", round)
_enter_rounding("llvm.rint", round)
_enter_rounding("llvm.nearbyint", round)


def _enter_extremes(suffix: str, pick: Callable[..., Real]) -> None:
    def extreme(op: Op, a: Real, b: Real) -> Real:
        """`minimum` and `maximum`: NaN if either is, and -0 is less than +0."""
        if _is_nan(a) or _is_nan(b):
            return math.nan
        return pick(a, b, key=lambda real: (real, not reals.is_negative(real)))

    def extreme_number(op: Op, a: Real, b: Real) -> Real:
        """`minimumnum` and `maximumnum`: the same, but a number wins over NaN."""
        return b if _is_nan(a) else a if _is_nan(b) else extreme(op, a, b)

    def loose_extreme(op: Op, a: Real, b: Real) -> Real | list[Real]:
        """`minnum` and `maxnum`: versions disagree on the order of zeros, and on signaling NaNs."""
        return [a, b] if a == b else extreme_number(op, a, b)

    real_rule(f"llvm.{suffix}imum")(extreme)
    real_rule(f"llvm.{suffix}imumnum")(extreme_number)
    RULES[f"llvm.{suffix}num"] = lanewise(arithmetic(loose_extreme, quiet_only=True))


_enter_extremes("min", min)
_enter_extremes("max", max)


def ldexp(op: Op, a: int, exponent: int) -> Bits:
    """The operand times a power of two."""
    type, power = operand_format(op), signed(exponent, op.operands[1].type.scalar.primitive_bits)
    scale = Fraction(2) ** max(-_BEYOND_EVERY_RANGE, min(power, _BEYOND_EVERY_RANGE))
    exact = reals.multiply(reals.to_real(type, a), scale)
    return result(op, exact, [a])


def is_fpclass(op: Op, a: int, classes: int) -> Bits:
    """Whether the operand is in one of the classes."""
    return int(bool(reals.float_class(operand_format(op), a) & classes))


def _saturating_conversion(read: Reading) -> Callable[[Op, int], Bits]:
    def convert(op: Op, a: int) -> Bits:
        """Round towards zero, to the nearest number that fits. NaN gives 0."""
        real, bits = reals.to_real(operand_format(op), a), result_width(op)
        if _is_nan(real):
            return 0
        return clamped(math.trunc(max(-1 << bits, min(real, 1 << bits))), bits, read)

    return convert


RULES["llvm.ldexp"] = lanewise(numeric(ldexp))
RULES["llvm.is.fpclass"] = lanewise(numeric(is_fpclass))
RULES["llvm.fptosi.sat"] = lanewise(numeric(_saturating_conversion(signed)))
RULES["llvm.fptoui.sat"] = lanewise(numeric(_saturating_conversion(unsigned)))

# How these round is up to the target's library.
for _name in ("sin", "cos", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "pow", "powi"):
    RULES[f"llvm.{_name}"] = lanewise(numeric(lambda op, *_: unknown(result_width(op))))
