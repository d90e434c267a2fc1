"""Loading and storing bytes, under all the attributes and metadata that are in force."""

from collections.abc import Sequence
from typing import Final

from llconform.reference.ir.execution import memory
from llconform.reference.ir.execution.attributes import aliasing, effects
from llconform.reference.ir.execution.behaviour import VolatileAccess
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.memory import Byte
from llconform.reference.ir.execution.stops import NotProvided
from llconform.reference.ir.execution.values import Pointer, Scalar
from llconform.reference.ir.model import Instruction, MemoryAccess, Ordering, Type

#: Fuel is spent on memory too, one unit for so many bytes.
BYTES_PER_FUEL: Final = 256
_UNSYNCHRONISED: Final = (None, Ordering.UNORDERED, Ordering.MONOTONIC)


def locate(
    frame: Frame, type: Type, pointer: Scalar, size: int, align: int = 1, *, volatile: bool = False
) -> Pointer:
    """The place of an access through `pointer`, which has the given type."""
    if volatile and isinstance(pointer, int):
        raise NotProvided(f"volatile access to the address {pointer:#x}, where there is no object")
    place = frame.access(type, pointer, size, align)
    if size >= BYTES_PER_FUEL:
        frame.machine.spend(size // BYTES_PER_FUEL)
    return place


def load(
    frame: Frame, op: Instruction, place: Pointer, size: int, *, volatile: bool = False
) -> list[Byte]:
    machine = frame.machine
    data = memory.read(place, size, frame.version)
    if machine.scopes or place.origins:
        data = effects.check_read(machine, place, data)
    _note(frame, op, place, size, None, volatile)
    return data


def store(
    frame: Frame, op: Instruction, place: Pointer, data: Sequence[Byte], *, volatile: bool = False
) -> None:
    machine = frame.machine
    if machine.scopes or place.origins:
        is_plain = not volatile and getattr(op, "ordering", None) is None
        effects.check_write(machine, place, len(data), is_plain=is_plain)
        effects.note_stored_pointers(place.allocation, data)
    if machine.history:
        aliasing.check_invariant(machine.history, place, data)
    _note(frame, op, place, len(data), data, volatile)
    machine.changes += place.allocation.contents[place.offset : place.offset + len(data)] != data
    memory.write(place, data)


def _note(
    frame: Frame,
    op: Instruction,
    place: Pointer,
    size: int,
    stored: Sequence[Byte] | None,
    volatile: bool,
) -> None:
    machine, writes = frame.machine, stored is not None
    if isinstance(op, MemoryAccess):
        if op.attachments:
            aliasing.check_access(frame, op, place, size, writes=writes)
        if op.ordering not in _UNSYNCHRONISED and not op.sync_scope and place.allocation.exported:
            effects.forbid(machine, "nosync", f"synchronises through {place}")
    else:
        # A pass may turn a transfer into a loop over its bytes.
        machine.trace.work += size
    for scope in machine.scopes:
        if scope.site and not scope.owns(place.allocation):
            aliasing.check_access(*scope.site, place, size, writes=writes)
    if volatile:
        is_transfer = not isinstance(op, MemoryAccess)
        machine.trace.volatile.append(VolatileAccess(place, size, stored, is_transfer))
