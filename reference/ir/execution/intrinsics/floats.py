"""Intrinsics on floats."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Final

from llconform.reference.ir.execution import reals
from llconform.reference.ir.execution.choices import any_bits
from llconform.reference.ir.execution.fast_math import (
    approximately,
    arithmetic,
    numeric,
    operand_format,
    real_rule,
    result,
    settles_sign,
    sign_rule,
    with_sign,
)
from llconform.reference.ir.execution.intrinsics.integers import Reading, clamped
from llconform.reference.ir.execution.machine import Frame, Rule
from llconform.reference.ir.execution.reals import Real
from llconform.reference.ir.execution.rules import (
    RULES,
    Op,
    lanewise,
    result_width,
    rule,
    stand_in,
    width,
)
from llconform.reference.ir.execution.values import Bits, Datum, ones, unknown
from llconform.reference.ir.layout.offsets import signed, unsigned

#: A power of two that takes any number of any format out of range.
_BEYOND_EVERY_RANGE: Final = 1 << 16


def _is_nan(a: Real) -> bool:
    return isinstance(a, float) and math.isnan(a)


@sign_rule("llvm.fabs", deciding=slice(0))
def fabs(op: Op, a: Bits) -> Bits:
    """The operand with its sign bit cleared."""
    return with_sign(operand_format(op), a, 0)


@sign_rule("llvm.copysign", deciding=slice(1, 2))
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


def _round_half_away(a: Fraction) -> int:
    return math.trunc(a + Fraction(1 if a > 0 else -1, 2))


def _enter_rounding(name: str, to_whole: Callable[[Fraction], int]) -> None:
    @real_rule(name)
    def rounding(op: Op, a: Real) -> Real:
        """A whole number near the operand, with the same sign even if it is zero."""
        return a if isinstance(a, float) else reals.exact(to_whole(a), zero_is_negative=a < 0)


_enter_rounding("llvm.floor", math.floor)
_enter_rounding("llvm.ceil", math.ceil)
_enter_rounding("llvm.trunc", math.trunc)
_enter_rounding("llvm.round", _round_half_away)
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

    for ending, lane_rule in (
        ("imum", arithmetic(extreme)),
        ("imumnum", arithmetic(extreme_number)),
        ("num", arithmetic(loose_extreme, quiet_only=True)),
    ):
        RULES[f"llvm.{suffix}{ending}"] = lanewise(settles_sign(lane_rule, deciding=slice(2)))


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


def _to_nearest_integer(to_whole: Callable[[Fraction], int]) -> Rule:
    def convert(op: Op, a: int) -> Bits:
        """The nearest integer. If there is none that fits, the result is some other."""
        real, bits = reals.to_real(operand_format(op), a), result_width(op)
        whole = to_whole(real) if isinstance(real, Fraction) else None if real else 0
        if whole is None or signed(whole, bits) != whole:
            return any_bits(0, ones(bits))
        return unsigned(whole, bits)

    return lanewise(numeric(convert))


RULES["llvm.lround"] = RULES["llvm.llround"] = _to_nearest_integer(_round_half_away)
RULES["llvm.lrint"] = RULES["llvm.llrint"] = _to_nearest_integer(round)


def _enter_pair(name: str, first: Rule, second: Rule) -> None:
    @rule(name)
    def pair(frame: Frame, op: Op, a: Datum) -> Datum:
        """Two results, each computed from the one operand."""
        types, source = op.type.subtypes, op.operands[0].type
        steps = (stand_in(name, type, source, flags=op.flags) for type in types)
        return tuple(
            part(frame, step, a) for part, step in zip((first, second), steps, strict=True)
        )


def _significand(op: Op, a: Real) -> Real:
    return a / Fraction(2) ** (reals.exponent_of(a) + 1) if isinstance(a, Fraction) else a


def _exponent(op: Op, a: int) -> Bits:
    real, bits = reals.to_real(operand_format(op), a), result_width(op)
    if isinstance(real, Fraction):
        return unsigned(reals.exponent_of(real) + 1, bits)
    return any_bits(0, ones(bits)) if real else 0


def _fractional_part(op: Op, a: Real) -> Real:
    return math.modf(a)[0] if isinstance(a, float) else reals.remainder(a, Fraction(1))


def elementary(function: Callable[..., float]) -> Rule:
    """How these round is up to the target's library. This machine's gives one possible result."""

    def apply(op: Op, *operands: int) -> Bits:
        type = operand_format(op)
        arguments = (
            reals.to_real(type, bits)
            if each.type.scalar is type
            else signed(bits, each.type.scalar.primitive_bits)
            for each, bits in zip(op.operands, operands, strict=False)
        )
        try:
            real = function(*map(float, arguments))
        except (ValueError, OverflowError):
            return unknown(type.bits)
        return approximately(
            type, result(op, Fraction(real) if real and math.isfinite(real) else real, operands[:1])
        )

    return lanewise(numeric(apply))


_UNARY: Final = """
    sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2 log10
    log1p cbrt erf
"""
#: How many operands each takes, and the function.
ELEMENTARY: Final[dict[str, tuple[int, Callable[..., float]]]] = {
    **{name: (1, getattr(math, name)) for name in _UNARY.split()},
    "exp10": (1, partial(math.pow, 10)),
    "pow": (2, math.pow),
    "atan2": (2, math.atan2),
    "hypot": (2, math.hypot),
}
for _name, (_, _function) in ELEMENTARY.items():
    RULES[f"llvm.{_name}"] = elementary(_function)
RULES["llvm.powi"] = RULES["llvm.pow"]
_enter_pair("llvm.sincos", RULES["llvm.sin"], RULES["llvm.cos"])
_enter_pair("llvm.modf", lanewise(arithmetic(_fractional_part)), RULES["llvm.trunc"])
_enter_pair("llvm.frexp", lanewise(arithmetic(_significand)), lanewise(numeric(_exponent)))
