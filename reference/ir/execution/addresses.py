"""Pointers as integers.

An object may lie at any suitably aligned address. Unless the run gives it a number, that address
stays a symbol. The difference between two addresses in one object is then exact, and so are the
low bits that alignment fixes.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Final, cast
from zlib import crc32

from llconform.reference.ir.execution.choices import Choice, Picker, over_options
from llconform.reference.ir.execution.values import (
    Bits,
    Pointer,
    Scalar,
    Unknown,
    UnknownKind,
    ones,
)
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.layout.offsets import signed

if TYPE_CHECKING:
    from llconform.reference.ir.execution.memory import Allocation


#: The bits of an offset within the slot of one object, for wide and for narrow pointers.
_WIDE_SLOT: Final = 24
_NARROW_SLOT: Final = 16
_PAGE: Final = 4096


class Placement:
    """Gives numeric addresses to objects, as they are asked for.

    Each object has a slot to itself. That of a shared one follows from its name, so that it is
    the same in a source and its target. Other objects get one only when a `Picker` makes choices.
    """

    def __init__(
        self, layout: DataLayout, seed: int, alignments: Mapping[str, int], picker: Picker | None
    ) -> None:
        self.layout, self._seed, self._alignments, self._picker = layout, seed, alignments, picker
        self._addresses: dict[Allocation, int | None] = {}
        self._slots: dict[tuple[int, int], Allocation] = {}
        self._unnamed = 0

    def bits(self, allocation: "Allocation") -> int:
        return self.layout.pointer_bits(allocation.space)

    def _slot_bits(self, space: int) -> int:
        return _WIDE_SLOT if self.layout.index_bits(space) >= 48 else _NARROW_SLOT

    def address(self, allocation: "Allocation") -> int | None:
        if allocation not in self._addresses:
            is_input = allocation.shared and self._seed != 0
            if not is_input and self._picker is None:
                return None
            if not is_input and self._picker is not None:
                self._picker.is_partial = True
            self._addresses[allocation] = self._place(allocation)
        return self._addresses[allocation]

    def given(self, allocation: "Allocation") -> int | None:
        """Its address, if having one takes no new choice."""
        return self.address(allocation) if allocation.shared else self._addresses.get(allocation)

    def _place(self, allocation: "Allocation") -> int | None:
        space, name = allocation.space, allocation.name
        slot_bits, bits = self._slot_bits(space), min(self.layout.index_bits(space), 47)
        align = max(
            allocation.align, self._alignments.get(name, 1), _PAGE * allocation.align_is_open
        )
        if bits < 32 or self.layout.is_non_integral(space):
            return None
        if not allocation.shared:
            self._unnamed += 1
            name = str(self._unnamed)
        slot = (
            crc32(f"{self._seed} {name}".encode(errors="replace")) % ones(bits - 1 - slot_bits) + 1
        )
        # An odd multiple of the alignment, with room on both sides to step out of the object.
        start = (1 << slot_bits - 2) + align
        if (space, slot) in self._slots or max(2 * align, allocation.size) > 1 << slot_bits - 2:
            return None
        self._slots[space, slot] = allocation
        return (slot << slot_bits) + start

    def pointer(self, address: int, space: int) -> Pointer | int:
        """A pointer into the object at this address, if there is one."""
        allocation = self._slots.get((space, address >> self._slot_bits(space)))
        start = self._addresses[allocation] if allocation else None
        if allocation is None or start is None or not 0 <= address - start <= allocation.size:
            return address
        return Pointer(allocation, address - start, allocation.exposed)


@dataclass(slots=True, eq=False, repr=False)
class Address(Unknown):
    """The integer `scale * base + offset`, where `base` is the address of `allocation`."""

    allocation: "Allocation"
    scale: int
    offset: int

    @property
    def is_nonzero(self) -> bool:
        """Whether it is the whole address of a place in an object that cannot lie at zero."""
        allocation = self.allocation
        is_whole = self.mask.bit_length() == allocation.placement.bits(allocation)
        return (
            is_whole
            and self.scale == 1
            and allocation.never_null
            and self.offset <= allocation.size
        )

    def __repr__(self) -> str:
        factor = "" if self.scale == 1 else f"{self.scale} times "
        return f"{factor}the address of {self.allocation.name}, plus {self.offset}"


def linear(allocation: "Allocation", scale: int, offset: int, bits: int) -> int | Address:
    scale, offset = scale & ones(bits), offset & ones(bits)
    mask = ones(bits) & -(allocation.align * (scale & -scale))
    return (
        Address(offset & ~mask, mask, UnknownKind.FIXED, allocation, scale, offset)
        if mask
        else offset
    )


def address_of(pointer: Scalar, space: int, layout: DataLayout) -> Bits:
    """The bits of a pointer into the address space `space`."""
    if isinstance(pointer, Choice):
        cover = Unknown(pointer.known, pointer.mask, pointer.kind)
        each = partial(address_of, space=space, layout=layout)
        return cast(Bits, over_options(each, [pointer], cover, layout.pointer_bits(space)))
    if not isinstance(pointer, Pointer):
        return pointer
    bits, allocation = layout.pointer_bits(space), pointer.allocation
    # Another address space may number the object differently, and offsets wrap in the index width.
    wraps_early = layout.index_bits(space) < bits and not pointer.is_in_bounds
    if space != allocation.space or layout.is_non_integral(space) or wraps_early:
        return Unknown(0, ones(bits), UnknownKind.FIXED)
    start = allocation.placement.address(allocation)
    if start is None:
        return linear(allocation, 1, pointer.offset, bits)
    return start + pointer.offset & ones(bits)


def expose(pointer: Scalar) -> None:
    """Its address is taken, and a pointer that is made from that will be based on it."""
    if isinstance(pointer, Pointer) and pointer.origins:
        pointer.allocation.exposed = pointer.origins


def pointer_at(address: Bits, space: int, layout: DataLayout) -> Scalar:
    """The pointer with these bits: into an object if the address is known to lie in one."""
    if not isinstance(address, Address):
        return address
    offset = signed(address.offset, layout.pointer_bits(space))
    pointer = Pointer(address.allocation, offset, address.allocation.exposed)
    if address.scale == 1 and address.allocation.space == space and pointer.is_in_bounds:
        return pointer
    return Unknown(address.known, address.mask, UnknownKind.FIXED)


def combined(a: int | Unknown, b: int | Unknown, factor: int, bits: int) -> int | Address | None:
    """`a + factor * b`, if both are numbers or addresses in one object."""
    scale = offset = 0
    allocations = set()
    for weight, term in ((1, a), (factor, b)):
        if isinstance(term, Address):
            allocations.add(term.allocation)
            scale, offset = scale + weight * term.scale, offset + weight * term.offset
        elif isinstance(term, int):
            offset += weight * term
        else:
            return None
    return linear(allocations.pop(), scale, offset, bits) if len(allocations) == 1 else None
