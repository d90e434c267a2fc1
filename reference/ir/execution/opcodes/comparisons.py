"""`icmp` and `fcmp`."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Final, cast

from llconform.reference.ir.execution import reals
from llconform.reference.ir.execution.addresses import Address, address_of, combined
from llconform.reference.ir.execution.choices import over_options, varies
from llconform.reference.ir.execution.estimates import bounds, resized
from llconform.reference.ir.execution.fast_math import numeric, operand_format
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.memory import Life
from llconform.reference.ir.execution.rules import RULES, across, lanewise, rule
from llconform.reference.ir.execution.values import (
    POISON,
    Bits,
    Datum,
    Pointer,
    Scalar,
    Unknown,
    UnknownKind,
    computed_kind,
    known_and_mask,
    partly_known,
    space_of,
    unknown,
)
from llconform.reference.ir.model import Compare, PointerType

_RELATIONS: Final[dict[str, Callable[..., bool]]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "ge": operator.ge,
    "lt": operator.lt,
    "le": operator.le,
}


@rule("icmp")
def icmp(frame: Frame, op: Compare, left: Datum, right: Datum) -> Datum:
    """Whether two integers or addresses are so related. `samesign` requires equal sign bits."""
    type = op.operands[0].type.scalar
    if isinstance(type, PointerType):
        return across(op, lambda a, b: _compare_pointers(frame, op, a, b), left, right)
    return across(op, lambda a, b: _compare_bits(op, type.primitive_bits, a, b), left, right)


def _compare_bits(op: Compare, bits: int, a: Bits, b: Bits) -> Bits:
    if a is POISON or b is POISON:
        return POISON
    sign = 1 << (bits - 1)
    # Flipping the sign bits turns the signed order into the unsigned one.
    bias = sign if op.predicate[0] == "s" else 0
    if not (isinstance(a, int) and isinstance(b, int)):
        if not bias and (known := _address_and_zero(op, a, b)) is not None:
            return known
        cover = _compare_unknowns(op, bits, _flipped(a, bias), _flipped(b, bias))
        is_undef = (isinstance(each, int) or each.kind is UnknownKind.UNDEF for each in (a, b))
        if isinstance(cover, Unknown) and not op.flags and all(is_undef):
            # An `undef` can take each value between its bounds that decides the matter.
            return unknown(1, UnknownKind.UNDEF)
        return cast(Bits, over_options(partial(_compare_bits, op, bits), (a, b), cover, 1))
    if "samesign" in op.flags and (a ^ b) & sign:
        return POISON
    return int(_RELATIONS[op.predicate[-2:]](a ^ bias, b ^ bias))


def _address_and_zero(op: Compare, a: Bits, b: Bits) -> int | None:
    """The whole address of a place in an object is not zero."""
    address = a if b == 0 else b if a == 0 else None
    if isinstance(address, Address) and address.is_nonzero and not op.flags:
        return int(_RELATIONS[op.predicate[-2:]](a != 0, b != 0))
    return None


def _flipped(value: int | Unknown, bias: int) -> int | Unknown:
    known, mask = known_and_mask(value)
    return partly_known(known ^ bias, mask, computed_kind([value])) if bias else value


def _compare_unknowns(op: Compare, bits: int, a: int | Unknown, b: int | Unknown) -> Bits:
    holds = _RELATIONS[op.predicate[-2:]]
    (known_a, mask_a), (known_b, mask_b) = known_and_mask(a), known_and_mask(b)
    signs_may_differ = (known_a ^ known_b | mask_a | mask_b) >> (bits - 1)
    kind = (
        UnknownKind.POISON if "samesign" in op.flags and signs_may_differ else computed_kind((a, b))
    )
    if op.predicate not in ("eq", "ne"):
        answers = {holds(x, y) for x in bounds(a) for y in bounds(b)}
    elif isinstance(difference := combined(a, b, -1, bits), int):
        answers = {holds(difference, 0)}
    else:
        differ = (known_a ^ known_b) & ~(mask_a | mask_b)
        answers = {holds(0, 1)} if differ else {False, True}
    return partly_known(int(answers.pop()), len(answers), kind)


def _compare_pointers(frame: Frame, op: Compare, a: Scalar, b: Scalar) -> Bits:
    """The answer is known only if it is the same wherever the objects lie."""
    if a is POISON or b is POISON:
        return POISON
    type = op.operands[0].type
    has_object = isinstance(a, Pointer) or isinstance(b, Pointer)
    if has_object and "samesign" not in op.flags:
        if order := _order(a, b, op.predicate, frame.null_is_valid(type)):
            return int(_RELATIONS[op.predicate[-2:]](*order))
        if _may_share_address(a, b):
            return unknown(1)
    space = space_of(type)
    whole = frame.layout.pointer_bits(space)
    # Since LLVM 22 only the address counts, which is as wide as an index.
    bits = frame.layout.index_bits(space) if frame.version >= 22 else whole
    left, right = (resized(address_of(each, space, frame.layout), whole, bits) for each in (a, b))
    is_numeric = isinstance(left, int) and isinstance(right, int)
    if has_object and not (is_numeric or varies(a) or varies(b)):
        return unknown(1, UnknownKind.POISON if op.flags else computed_kind((a, b)))
    return _compare_bits(op, bits, left, right)


def _may_share_address(a: Scalar, b: Scalar) -> bool:
    """Whether two objects may lie at one address, whatever numbers this run has given them."""
    if not (isinstance(a, Pointer) and isinstance(b, Pointer)) or a.allocation is b.allocation:
        return False
    return (
        a.allocation.shared
        and b.allocation.shared
        and a.allocation.mergeable
        and b.allocation.mergeable
    )


def _order(a: Scalar, b: Scalar, predicate: str, null_is_valid: bool) -> tuple[int, int] | None:
    """Two numbers that the predicate relates as it does the pointers."""
    is_equality = predicate in ("eq", "ne")
    if isinstance(a, Pointer) and isinstance(b, Pointer):
        if a.allocation is not b.allocation:
            may_merge = (a.allocation.mergeable or b.allocation.mergeable) and not (
                a.allocation.writable or b.allocation.writable
            )
            are_apart = _is_own_address(a) and _is_own_address(b) and not may_merge
            return (0, 1) if is_equality and are_apart else None
        # No object wraps around the end of memory, but one may span the change of sign.
        unsigned_inside = predicate[0] == "u" and a.is_in_bounds and b.is_in_bounds
        comparable = is_equality or unsigned_inside or a.offset == b.offset
        return (a.offset, b.offset) if comparable else None
    pointer = cast(Pointer, a if isinstance(a, Pointer) else b)
    never_null = pointer.is_in_bounds and not null_is_valid and pointer.allocation.never_null
    if 0 in (a, b) and never_null and predicate[0] != "s":
        return int(a != 0), int(b != 0)
    return None


def _is_own_address(pointer: Pointer) -> bool:
    """Whether it points at a byte of a live object."""
    allocation = pointer.allocation
    inside = 0 <= pointer.offset < allocation.size
    return inside and allocation.life is Life.LIVE


def fcmp(op: Compare, a: int, b: int) -> Bits:
    """Whether two floats are so related. With a NaN, just the unordered predicates hold."""
    type, predicate = operand_format(op), op.predicate
    if reals.is_nan(type, a) or reals.is_nan(type, b):
        return int(predicate[0] == "u" or predicate == "true")
    if predicate[1:] not in _RELATIONS:
        return int(predicate in ("ord", "true"))
    return int(_RELATIONS[predicate[1:]](reals.to_real(type, a), reals.to_real(type, b)))


RULES["fcmp"] = lanewise(numeric(fcmp))
