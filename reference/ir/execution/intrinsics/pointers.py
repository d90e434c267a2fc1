"""Intrinsics on pointers."""

from llconform.reference.ir.execution.addresses import address_of
from llconform.reference.ir.execution.choices import Choice
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.rules import across, rule
from llconform.reference.ir.execution.values import (
    POISON,
    Bits,
    Datum,
    Pointer,
    Scalar,
    UnknownKind,
    computed_kind,
    known_and_mask,
    ones,
    space_of,
    unknown,
)
from llconform.reference.ir.layout.offsets import signed
from llconform.reference.ir.model import Call


@rule("llvm.ptrmask")
def ptrmask(frame: Frame, op: Call, pointers: Datum, masks: Datum) -> Datum:
    """The pointer with the bits cleared that the mask lacks, based on the same object."""
    layout, space = frame.layout, space_of(op.type)
    bits = min(layout.index_bits(space), op.operands[1].type.scalar.primitive_bits)

    def masked(pointer: Scalar, mask: Bits) -> Scalar:
        address = address_of(pointer, space, layout)
        if address is POISON or mask is POISON:
            return POISON
        known, open_bits = known_and_mask(address)
        if not isinstance(mask, int) or open_bits & ~mask & ones(bits):
            return unknown(layout.pointer_bits(space), computed_kind((pointer, mask)))
        cleared = known & ~mask & ones(bits)
        if isinstance(pointer, Pointer):
            return pointer.moved(signed(-cleared, layout.index_bits(space)))
        return (
            known ^ cleared
            if isinstance(address, int)
            else unknown(layout.pointer_bits(space), computed_kind([pointer]))
        )

    return across(op, masked, pointers, masks)


@rule("llvm.objectsize")
def objectsize(frame: Frame, op: Call, pointer: Scalar, is_minimum: Bits, *options: Bits) -> Datum:
    """A bound on the bytes from the pointer to its object's end, as close as the optimiser can."""
    every = ones(op.type.primitive_bits)
    if pointer is POISON:
        return POISON
    if computed_kind([pointer]) is UnknownKind.POISON:
        return unknown(op.type.primitive_bits, UnknownKind.POISON)
    bounds = [0 if is_minimum else every]
    if isinstance(pointer, Pointer):
        size = (pointer.allocation.size - pointer.offset) * pointer.is_in_bounds
        bounds.append(min(size, every))
    elif pointer == 0 and not (options and options[0]):
        bounds.append(0)
    between = range(min(bounds), max(bounds) + 1)
    return Choice(0, every, UnknownKind.FIXED, tuple(bounds), is_complete=False, interval=between)
