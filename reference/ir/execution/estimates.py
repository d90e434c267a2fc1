"""The bits of a result that follow from the known bits of its operands.

These are what let a value be built piece by piece over `undef`, as passes do. Each takes operands
of which at least one is `Unknown`, for an instruction without flags.
"""

from typing import TypeAlias

from llconform.reference.ir.execution.addresses import Address, combined, linear
from llconform.reference.ir.execution.rules import Op, result_width, width
from llconform.reference.ir.execution.values import (
    POISON,
    Bits,
    Unknown,
    UnknownKind,
    computed_kind,
    is_undef,
    known_and_mask,
    moved_kind,
    ones,
    partly_known,
    unknown,
)
from llconform.reference.ir.layout.offsets import signed

Partial: TypeAlias = int | Unknown


def bounds(value: Partial) -> tuple[int, int]:
    """The least and the greatest that it can be, read as unsigned."""
    known, mask = known_and_mask(value)
    return known, known | mask


def _low_bits(op: Op, result: int, a: Partial, b: Partial) -> Bits:
    """Carries only go up, so bits below the lowest unknown one are as in `result`."""
    either = known_and_mask(a)[1] | known_and_mask(b)[1]
    every = ones(width(op))
    return partly_known(result & every, every & -(either & -either), computed_kind((a, b)))


def _is_any_sum(op: Op, a: Partial, b: Partial) -> bool:
    """Whether one operand is all `undef`, which makes their sum or difference so too."""
    has_undef = is_undef(a, width(op)) or is_undef(b, width(op))
    return has_undef and computed_kind((a, b)) is not UnknownKind.POISON


def add(op: Op, a: Partial, b: Partial) -> Bits:
    if _is_any_sum(op, a, b):
        return unknown(width(op), UnknownKind.UNDEF)
    exact = combined(a, b, 1, width(op))
    return _low_bits(op, bounds(a)[0] + bounds(b)[0], a, b) if exact is None else exact


def sub(op: Op, a: Partial, b: Partial) -> Bits:
    if _is_any_sum(op, a, b):
        return unknown(width(op), UnknownKind.UNDEF)
    exact = combined(a, b, -1, width(op))
    return _low_bits(op, bounds(a)[0] - bounds(b)[0], a, b) if exact is None else exact


def mul(op: Op, a: Partial, b: Partial) -> Bits:
    if 0 in (a, b):
        return partly_known(0, 0, computed_kind((a, b)))
    if isinstance(a, Address) and isinstance(b, int):
        return linear(a.allocation, a.scale * b, a.offset * b, width(op))
    number, other = (a, b) if isinstance(a, int) else (b, a)
    if isinstance(number, int) and isinstance(other, Unknown) and other.mask & 1:
        # An odd factor only permutes the values, and each factor of two clears a low bit.
        every = ones(width(op))
        kind = other.kind if other.mask == every else computed_kind([other])
        return partly_known(0, every & -(number & -number), kind)
    return _low_bits(op, bounds(a)[0] * bounds(b)[0], a, b)


def and_(op: Op, a: Partial, b: Partial) -> Bits:
    (least_a, most_a), (least_b, most_b) = bounds(a), bounds(b)
    least = least_a & least_b
    return partly_known(least, most_a & most_b & ~least, moved_kind((a, b)))


def or_(op: Op, a: Partial, b: Partial) -> Bits:
    (least_a, most_a), (least_b, most_b) = bounds(a), bounds(b)
    least = least_a | least_b
    return partly_known(least, (most_a | most_b) & ~least, moved_kind((a, b)))


def xor(op: Op, a: Partial, b: Partial) -> Bits:
    if isinstance(a, Address) and b == ones(width(op)):
        return linear(a.allocation, -a.scale, ~a.offset, width(op))
    (known_a, mask_a), (known_b, mask_b) = known_and_mask(a), known_and_mask(b)
    return partly_known(known_a ^ known_b, mask_a | mask_b, moved_kind((a, b)))


def shift(op: Op, a: Partial, amount: Partial) -> Bits | None:
    bits, (least, most) = width(op), bounds(amount)
    if least >= bits:
        return POISON
    if not isinstance(amount, int):
        kind = computed_kind((a, amount))
        return partly_known(0, ones(bits), kind) if most < bits else None
    known, mask = known_and_mask(a)
    if op.opcode == "shl":
        known, mask = known << amount, mask << amount
    elif op.opcode == "lshr":
        known, mask = known >> amount, mask >> amount
    else:
        known, mask = signed(known, bits) >> amount, signed(mask, bits) >> amount
    kind = computed_kind([a]) if mask < 0 else moved_kind([a])
    return partly_known(known & ones(bits), mask & ones(bits), kind)


def resized(value: Bits, bits: int, new_bits: int) -> Bits:
    """`value` cut or extended with zeros."""
    if value is POISON or new_bits == bits:
        return value
    if isinstance(value, Address) and new_bits < bits:
        return linear(value.allocation, value.scale, value.offset, new_bits)
    known, mask = known_and_mask(value)
    return partly_known(known & ones(new_bits), mask & ones(new_bits), moved_kind([value]))


def resize(op: Op, a: Unknown) -> Bits:
    return resized(a, width(op), result_width(op))


def sext(op: Op, a: Unknown) -> Bits:
    known, mask = signed(a.known, width(op)), signed(a.mask, width(op))
    every = ones(result_width(op))
    return partly_known(known & every, mask & every, computed_kind([a]) if mask < 0 else a.kind)
