"""Binary operations on integers."""

import operator
from collections.abc import Callable

from llconform.reference.ir.execution import estimates
from llconform.reference.ir.execution.choices import Choice, as_choice
from llconform.reference.ir.execution.rules import (
    RULES,
    Op,
    RuleT,
    lanewise,
    scalar_rule,
    strict,
    width,
)
from llconform.reference.ir.execution.stops import Undecided, UndefinedBehaviour
from llconform.reference.ir.execution.values import (
    POISON,
    Bits,
    Scalar,
    Unknown,
    UnknownKind,
    known_and_mask,
    ones,
)
from llconform.reference.ir.layout.offsets import signed, unsigned


def _wrapped(op: Op, compute: Callable[[int, int], int], a: int, b: int) -> Bits:
    """The low bits of the exact result. `nuw` and `nsw` require that they are all of it."""
    bits, exact = width(op), compute(a, b)
    result = unsigned(exact, bits)
    if "nuw" in op.flags and result != exact:
        return POISON
    if "nsw" in op.flags and signed(result, bits) != compute(signed(a, bits), signed(b, bits)):
        return POISON
    return result


@scalar_rule("add", estimates.add)
def add(op: Op, a: int, b: int) -> Bits:
    """The sum, modulo two to the width."""
    return _wrapped(op, operator.add, a, b)


@scalar_rule("sub", estimates.sub)
def sub(op: Op, a: int, b: int) -> Bits:
    """The difference, modulo two to the width."""
    return _wrapped(op, operator.sub, a, b)


@scalar_rule("mul", estimates.mul)
def mul(op: Op, a: int, b: int) -> Bits:
    """The product, modulo two to the width."""
    return _wrapped(op, operator.mul, a, b)


def _can_be(value: Bits, number: int) -> bool:
    if value is POISON or (isinstance(value, Unknown) and value.kind is UnknownKind.POISON):
        return True
    if isinstance(value, Choice) and value.is_complete:
        return number in value.options
    known, mask = known_and_mask(value)
    return number & ~mask == known


def _division(name: str, *, is_signed: bool) -> Callable[[RuleT], RuleT]:
    """Division is undefined by zero or poison, and where the signed quotient does not fit."""

    def enter(function: RuleT) -> RuleT:
        divide = strict(function)

        def checked(op: Op, a: Bits, b: Bits) -> Scalar:
            bits = width(op)
            if _can_be(b, 0):
                choice = as_choice(b)
                if (
                    isinstance(b, Unknown)
                    and not (choice and choice.per_use and 0 in choice.options)
                    and b.kind is not UnknownKind.UNDEF
                ):
                    raise Undecided("the divisor may be zero")
                raise UndefinedBehaviour("division by zero, undef or poison")
            if is_signed and _can_be(b, ones(bits)) and _can_be(a, 1 << (bits - 1)):
                if all(not isinstance(x, Unknown) or x.kind is UnknownKind.UNDEF for x in (a, b)):
                    raise UndefinedBehaviour("signed division overflows")
                raise Undecided("signed division may overflow")
            return divide(op, a, b)

        RULES[name] = lanewise(checked)
        return function

    return enter


def _truncated_division(a: int, b: int) -> tuple[int, int]:
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return quotient, a - quotient * b


@_division("udiv", is_signed=False)
def udiv(op: Op, a: int, b: int) -> Bits:
    """The unsigned quotient. `exact` requires that there is no remainder."""
    quotient, remainder = divmod(a, b)
    return POISON if remainder and "exact" in op.flags else quotient


@_division("sdiv", is_signed=True)
def sdiv(op: Op, a: int, b: int) -> Bits:
    """The signed quotient, rounded towards zero. `exact` requires that there is no remainder."""
    bits = width(op)
    quotient, remainder = _truncated_division(signed(a, bits), signed(b, bits))
    return POISON if remainder and "exact" in op.flags else unsigned(quotient, bits)


@_division("urem", is_signed=False)
def urem(op: Op, a: int, b: int) -> Bits:
    """The unsigned remainder."""
    return a % b


@_division("srem", is_signed=True)
def srem(op: Op, a: int, b: int) -> Bits:
    """The signed remainder, which has the sign of the dividend."""
    bits = width(op)
    _, remainder = _truncated_division(signed(a, bits), signed(b, bits))
    return unsigned(remainder, bits)


@scalar_rule("shl", estimates.shift, can_poison=True)
def shl(op: Op, a: int, amount: int) -> Bits:
    """Shift left. `nuw` and `nsw` require that the matching right shift would undo it."""
    if amount >= width(op):
        return POISON
    return _wrapped(op, lambda number, _: number << amount, a, amount)


@scalar_rule("lshr", estimates.shift, can_poison=True)
def lshr(op: Op, a: int, amount: int) -> Bits:
    """Shift right, filling with zeros. `exact` requires that only zeros are lost."""
    if amount >= width(op) or ("exact" in op.flags and a & ones(amount)):
        return POISON
    return a >> amount


@scalar_rule("ashr", estimates.shift, can_poison=True)
def ashr(op: Op, a: int, amount: int) -> Bits:
    """Shift right, filling with the sign. `exact` requires that only zeros are lost."""
    bits = width(op)
    if amount >= bits or ("exact" in op.flags and a & ones(amount)):
        return POISON
    return unsigned(signed(a, bits) >> amount, bits)


@scalar_rule("and", estimates.and_)
def and_(op: Op, a: int, b: int) -> Bits:
    """The bits that are set in both."""
    return a & b


@scalar_rule("or", estimates.or_)
def or_(op: Op, a: int, b: int) -> Bits:
    """The bits that are set in either. `disjoint` requires that none is set in both."""
    return POISON if "disjoint" in op.flags and a & b else a | b


@scalar_rule("xor", estimates.xor)
def xor(op: Op, a: int, b: int) -> Bits:
    """The bits that are set in exactly one."""
    return a ^ b
