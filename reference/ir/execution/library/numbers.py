"""Functions of numbers. Most of the mathematics is an intrinsic by another name.

`errno` is not modelled: a pass can only lose a write to it, which nothing here would read.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Final, cast

from llconform.reference.ir.execution import reals
from llconform.reference.ir.execution.c_functions import library
from llconform.reference.ir.execution.fast_math import numeric, operand_format, under_flags
from llconform.reference.ir.execution.intrinsics.floats import ELEMENTARY, elementary
from llconform.reference.ir.execution.machine import Frame, Rule
from llconform.reference.ir.execution.rules import (
    Op,
    lanewise,
    result_width,
    stand_in,
    strict,
    width,
)
from llconform.reference.ir.execution.values import POISON, Bits, Datum, unknown
from llconform.reference.ir.layout.offsets import signed, unsigned
from llconform.reference.ir.model import Call

_SAME_NAME: Final = "fabs sqrt floor ceil trunc round roundeven rint nearbyint"
#: For each signature, the rule that each function of `double` shares.
_INTRINSICS: Final = {
    "ff": {name: f"llvm.{name}" for name in _SAME_NAME.split()},
    "fff": {
        "copysign": "llvm.copysign",
        "fminimum_num": "llvm.minimumnum",
        "fmaximum_num": "llvm.maximumnum",
        "fmod": "frem",
    },
    "ffi": {"ldexp": "llvm.ldexp", "scalbn": "llvm.ldexp", "scalbln": "llvm.ldexp"},
}


def _for_each_format(signature: str, name: str, meaning: Rule) -> None:
    library(signature, name, f"{name}f", f"{name}l")(meaning)


def _same_as(rule_name: str) -> Rule:
    def apply(frame: Frame, op: Call, *operands: Datum) -> Datum:
        return frame.machine.rules[rule_name](frame, op, *operands)

    return apply


def _with_any_zero(rule_name: str) -> Rule:
    """C does not say which zero `fmin` and `fmax` give, and LLVM takes that for `nsz`."""

    def apply(frame: Frame, op: Call, *operands: Datum) -> Datum:
        like = stand_in("call", op.type, op.type, op.type, flags=op.flags - {"nsz"})
        result = frame.machine.rules[rule_name](frame, like, *operands)
        return under_flags(frozenset({"nsz"}), op.type, cast(Bits, result))

    return apply


def ilogb(op: Op, a: int) -> Bits:
    """The exponent. That of a zero, an infinity or NaN is up to the library."""
    real = reals.to_real(operand_format(op), a)
    if not isinstance(real, Fraction):
        return unknown(result_width(op))
    return unsigned(reals.exponent_of(real), result_width(op))


def _of_integer(compute: Callable[[int, int], int | None]) -> Rule:
    def apply(op: Op, a: int) -> Bits:
        result = compute(a, width(op))
        return POISON if result is None else unsigned(result, result_width(op))

    return lanewise(strict(apply, can_poison=True))


for _signature, _rules in _INTRINSICS.items():
    for _name, _rule_name in _rules.items():
        _for_each_format(_signature, _name, _same_as(_rule_name))
for _name, (_count, _function) in ELEMENTARY.items():
    _for_each_format("f" * (1 + _count), _name, elementary(_function))
_for_each_format("fff", "fmin", _with_any_zero("llvm.minnum"))
_for_each_format("fff", "fmax", _with_any_zero("llvm.maxnum"))
_for_each_format("fff", "remainder", elementary(math.remainder))
_for_each_format("if", "ilogb", lanewise(numeric(ilogb)))

library("ii", "abs", "labs", "llabs")(
    _of_integer(lambda a, bits: None if a == 1 << (bits - 1) else abs(signed(a, bits)))
)
library("ii", "ffs", "ffsl", "ffsll")(_of_integer(lambda a, _: (a & -a).bit_length()))
library("ii", "fls", "flsl", "flsll")(_of_integer(lambda a, _: a.bit_length()))
library("ii", "isdigit")(_of_integer(lambda a, _: ord("0") <= a <= ord("9")))
library("ii", "isascii")(_of_integer(lambda a, _: a < 0x80))
library("ii", "toascii")(_of_integer(lambda a, _: a & 0x7F))
