"""Conversions."""

import math
from collections.abc import Callable
from typing import cast

from llconform.reference.ir.execution import estimates, reals
from llconform.reference.ir.execution.addresses import address_of, expose, pointer_at
from llconform.reference.ir.execution.bit_strings import regrouped
from llconform.reference.ir.execution.choices import any_bits
from llconform.reference.ir.execution.fast_math import numeric, operand_format, real_rule, result
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.reals import Real
from llconform.reference.ir.execution.rules import (
    RULES,
    LaneRule,
    Op,
    across,
    lanewise,
    result_width,
    rule,
    scalar_rule,
    width,
)
from llconform.reference.ir.execution.stops import Undecided
from llconform.reference.ir.execution.values import (
    POISON,
    Bits,
    Datum,
    Pointer,
    Scalar,
    computed_kind,
    ones,
    scalars,
    space_of,
    unknown,
)
from llconform.reference.ir.layout.offsets import signed, unsigned
from llconform.reference.ir.model import PointerType, VectorType


@scalar_rule("trunc", estimates.resize)
def trunc(op: Op, a: int) -> Bits:
    """The low bits. `nuw` and `nsw` require that the matching extension would undo it."""
    bits = result_width(op)
    if "nuw" in op.flags and unsigned(a, bits) != a:
        return POISON
    if "nsw" in op.flags and signed(a, bits) != signed(a, width(op)):
        return POISON
    return unsigned(a, bits)


@scalar_rule("zext", estimates.resize)
def zext(op: Op, a: int) -> Bits:
    """Extend with zeros. `nneg` requires that the operand is not negative."""
    return POISON if "nneg" in op.flags and signed(a, width(op)) < 0 else a


@scalar_rule("sext", estimates.sext)
def sext(op: Op, a: int) -> Bits:
    """Extend with copies of the sign bit."""
    return unsigned(signed(a, width(op)), result_width(op))


@real_rule("fptrunc", "fpext")
def change_format(op: Op, a: Real) -> Real:
    """The same number, rounded if the new format is narrower."""
    return a


def _to_integer(name: str) -> Callable[[LaneRule], LaneRule]:
    def enter(function: LaneRule) -> LaneRule:
        RULES[name] = lanewise(numeric(function, can_poison=True))
        return function

    return enter


def _whole_part(op: Op, a: int, read: Callable[[int, int], int]) -> Bits:
    real, bits = reals.to_real(operand_format(op), a), result_width(op)
    if isinstance(real, float) and not math.isfinite(real):
        return POISON
    whole = math.trunc(real)
    return unsigned(whole, bits) if read(whole, bits) == whole else POISON


@_to_integer("fptoui")
def fptoui(op: Op, a: int) -> Bits:
    """Round towards zero; poison unless that fits as an unsigned number."""
    return _whole_part(op, a, unsigned)


@_to_integer("fptosi")
def fptosi(op: Op, a: int) -> Bits:
    """Round towards zero; poison unless that fits as a signed number."""
    return _whole_part(op, a, signed)


@scalar_rule("uitofp")
def uitofp(op: Op, a: int) -> Bits:
    """The float nearest an unsigned number. `nneg` requires that its top bit is clear."""
    if "nneg" in op.flags and signed(a, width(op)) < 0:
        return POISON
    return result(op, reals.exact(a))


@scalar_rule("sitofp")
def sitofp(op: Op, a: int) -> Bits:
    """The float nearest a signed number."""
    return result(op, reals.exact(signed(a, width(op))))


@rule("ptrtoint", "ptrtoaddr")
def ptrtoint(frame: Frame, op: Op, pointers: Datum) -> Datum:
    """The bits of a pointer, cut or extended with zeros. `ptrtoaddr` cuts to the index width."""
    layout, space = frame.layout, space_of(op.operands[0].type)

    def convert(pointer: Scalar) -> Scalar:
        if op.opcode == "ptrtoint":
            expose(pointer)
        address = address_of(pointer, space, layout)
        return estimates.resized(address, layout.pointer_bits(space), result_width(op))

    return across(op, convert, pointers)


@rule("inttoptr")
def inttoptr(frame: Frame, op: Op, addresses: Datum) -> Datum:
    """The pointer with these bits, cut or extended with zeros."""
    layout, space = frame.layout, space_of(op.type)

    def convert(address: Bits) -> Scalar:
        address = estimates.resized(address, width(op), layout.pointer_bits(space))
        if address is not POISON and layout.is_non_integral(space):
            # Such a pointer has no stable representation, so the same number may give any.
            return any_bits(0, ones(layout.pointer_bits(space)))
        if isinstance(address, int):
            return frame.machine.placement.pointer(address, space)
        return pointer_at(address, space, layout)

    return across(op, convert, addresses)


@rule("addrspacecast")
def addrspacecast(frame: Frame, op: Op, pointers: Datum) -> Datum:
    """The same place in the same object. What becomes of other pointers is up to the target."""

    def convert(pointer: Scalar) -> Scalar:
        if pointer is POISON or (isinstance(pointer, Pointer) and pointer.is_in_bounds):
            return pointer
        return unknown(frame.layout.size_in_bits(op.type.scalar), computed_kind([pointer]))

    return across(op, convert, pointers)


@rule("bitcast")
def bitcast(frame: Frame, op: Op, value: Datum) -> Datum:
    """The same bits. Lane 0 is the least significant, or the most on a big-endian target."""
    if not op.type.is_sized or not (width(op) and result_width(op)):
        if isinstance(op.type.scalar, PointerType):
            parts = tuple(scalars(value))
            return parts if isinstance(op.type, VectorType) else parts[0]
        raise Undecided(f"a bitcast to {op.type} is not modelled")
    order = -1 if frame.layout.big_endian else 1
    old_lanes = cast(list[Bits], list(scalars(value)))
    new_lanes = regrouped(old_lanes[::order], width(op), result_width(op))[::order]
    return tuple(new_lanes) if isinstance(op.type, VectorType) else new_lanes[0]
