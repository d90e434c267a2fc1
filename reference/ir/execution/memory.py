"""Objects in memory, and the rules for reaching their bytes.

A pointer carries the object that it is based on (its provenance), and gives access to no other.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import count
from typing import TYPE_CHECKING, Final, TypeAlias

from llconform.reference.ir.execution.choices import varies
from llconform.reference.ir.execution.stops import NotProvided, Undecided, UndefinedBehaviour
from llconform.reference.ir.execution.values import (
    POISON,
    Bits,
    Pointer,
    Scalar,
    UnknownKind,
    unknown,
)
from llconform.reference.ir.model import Block, Function

if TYPE_CHECKING:
    from llconform.reference.ir.execution.addresses import Placement
    from llconform.reference.ir.execution.attributes.effects import Binding

LARGEST_OBJECT: Final = 1 << 22
UNDEF_BYTE: Final = unknown(8, UnknownKind.UNDEF)
#: Tells which of two objects, or of an object and a call, came first.
next_serial: Final = count().__next__


@dataclass(slots=True)
class Fragment:
    """The byte at `position`, in memory order, of a stored pointer into `space`."""

    pointer: Pointer
    space: int
    position: int


#: A tuple holds eight single bits, low to high: lanes narrower than a byte are poison one by one.
Byte: TypeAlias = Bits | Fragment | tuple[Bits, ...]


class Life(Enum):
    LIVE = auto()
    #: On the stack, but outside the range between its lifetime markers.
    DORMANT = auto()
    FREED = auto()


class Storage(Enum):
    STACK = auto()
    HEAP = auto()
    GLOBAL = auto()
    #: It was there before the run, or a declared function gave it.
    OUTSIDE = auto()


@dataclass(slots=True, eq=False)
class Allocation:
    """An object. Its address is some multiple of `align` in the address space `space`."""

    name: str
    size: int
    align: int
    space: int
    storage: Storage
    placement: "Placement"
    life: Life = Life.LIVE
    writable: bool = True
    #: Its name means the same object in a source and in its target.
    shared: bool = False
    #: Code outside the module can reach it without being given a pointer.
    exported: bool = False
    #: Nothing pointed to it when a declared function gave it.
    is_unique: bool = False
    #: It may share its address with another object.
    mergeable: bool = False
    #: It is known not to lie at address zero, as is any object in address space 0.
    never_null: bool = False
    #: The target is free to align it more strictly, and passes may count on that.
    align_is_open: bool = False
    #: Another module defines it, and may make it larger or align it more strictly.
    is_declared: bool = False
    #: What it stands for, if it is not data.
    code: Function | Block | None = None

    contents: list[Byte] = field(init=False)
    serial: int = field(default_factory=next_serial)
    #: What it held before the first store, if there has been one.
    initial: list[Byte] | None = None
    #: What the pointers to it that became integers were based on.
    exposed: "tuple[Binding, ...]" = ()
    #: Where pointers have ever been stored.
    _pointer_offsets: dict[int, None] = field(default_factory=dict)
    _snapshot: Sequence[Byte] | None = None

    def __post_init__(self) -> None:
        if self.size > LARGEST_OBJECT:
            raise Undecided(f"{self.name} has more than {LARGEST_OBJECT} bytes")
        if self.size >> self.placement.layout.index_bits(self.space) - 1:
            raise Undecided(f"{self.name} would fill half of its address space")
        self.contents = [UNDEF_BYTE] * self.size
        self.never_null |= self.space == 0

    def initialize(self, offset: int, data: Sequence[Byte]) -> None:
        self.contents[offset : offset + len(data)] = data
        if not isinstance(data, bytes) and Fragment in map(type, data):
            starts = (
                at
                for at, byte in enumerate(data, offset)
                if isinstance(byte, Fragment) and not byte.position
            )
            self._pointer_offsets |= dict.fromkeys(starts)
        self._snapshot = None

    def overwrite(self, offset: int, data: Sequence[Byte]) -> None:
        if self.initial is None:
            self.initial = self.contents.copy()
        self.initialize(offset, data)

    def stored_pointers(self) -> Iterator[Pointer]:
        for offset in self._pointer_offsets if self.life is Life.LIVE else ():
            if isinstance(byte := self.contents[offset], Fragment):
                yield byte.pointer

    def snapshot(self) -> Sequence[Byte]:
        """What an observer would find in it now."""
        if self.life is not Life.LIVE:
            return [POISON] * self.size
        if self._snapshot is None:
            self._snapshot = self.contents.copy()
        return self._snapshot


def byte_mask(offset: int, size: int) -> int:
    """A set of bytes of one object, with a bit for each."""
    return (1 << size) - 1 << offset


def is_aligned(pointer: Pointer, align: int) -> bool | None:
    """An object is aligned no more than it must be. None if how much that is, is left open."""
    allocation = pointer.allocation
    if pointer.offset % min(align, allocation.align):
        return False
    if align <= allocation.align:
        return True
    if (address := allocation.placement.given(allocation)) is not None:
        return (address + pointer.offset) % align == 0
    return None if allocation.align_is_open else False


def accessible(pointer: Scalar, size: int, align: int, *, null_is_valid: bool) -> Pointer:
    """`pointer`, if it is aligned and `size` bytes from it lie in an object that still exists."""
    if not isinstance(pointer, Pointer):
        if pointer is POISON or varies(pointer) or (pointer == 0 and not null_is_valid):
            kind = "a null" if pointer == 0 else "a poison" if pointer is POISON else "an undef"
            raise UndefinedBehaviour(f"access through {kind} pointer")
        if isinstance(pointer, int):
            raise NotProvided(f"access to the address {pointer:#x}, where there is no object")
        raise Undecided("access through a pointer to no known object")
    allocation = pointer.allocation
    if allocation.code is not None:
        raise Undecided("access to code")
    if allocation.life is Life.FREED:
        raise UndefinedBehaviour(f"access to {allocation.name}, which no longer exists")
    stop = NotProvided if allocation.is_declared and pointer.offset >= 0 else UndefinedBehaviour
    if not 0 <= pointer.offset <= allocation.size - size:
        raise stop(f"access to {size} bytes at {pointer} is out of bounds")
    aligned = is_aligned(pointer, align)
    if aligned is None:
        raise Undecided(f"{allocation.name} has no stated alignment")
    if not aligned:
        raise stop(f"{pointer} need not be aligned to {align} bytes")
    return pointer


def read(pointer: Pointer, size: int, version: int) -> list[Byte]:
    """Outside its lifetime a stack object reads as poison. Before LLVM 22 that was left open."""
    if pointer.allocation.life is Life.DORMANT:
        if version < 22:
            raise Undecided(f"load from {pointer} outside its lifetime")
        return [POISON] * size
    return pointer.allocation.contents[pointer.offset : pointer.offset + size]


def write(pointer: Pointer, data: Sequence[Byte]) -> None:
    allocation = pointer.allocation
    if not allocation.writable:
        raise UndefinedBehaviour(f"store to the constant {allocation.name}")
    if allocation.life is Life.DORMANT:
        raise UndefinedBehaviour(f"store to {pointer} outside its lifetime")
    allocation.overwrite(pointer.offset, data)
