"""The objects that code outside the module can get at."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from llconform.reference.ir.execution.attributes import effects
from llconform.reference.ir.execution.behaviour import View
from llconform.reference.ir.execution.machine import Machine
from llconform.reference.ir.execution.memory import Allocation, Byte
from llconform.reference.ir.execution.values import Datum, Pointer, scalars


@dataclass(slots=True)
class Reach:
    view: dict[Allocation, Sequence[Byte]] = field(default_factory=dict)
    shielded: set[Allocation] = field(default_factory=set)
    unreadable: set[Allocation] = field(default_factory=set)


def pointers_in(value: Datum) -> Iterator[Pointer]:
    return (each for each in scalars(value) if isinstance(each, Pointer))


def known_outside(machine: Machine) -> list[Pointer]:
    """The pointers that the outside has without being passed them."""
    exported = (Pointer(each, 0) for each in machine.objects.values() if each.exported)
    return [*exported, *machine.captured.values()]


def _readable(pointer: Pointer) -> Sequence[Byte]:
    """Its object's bytes, but for those that `initializes` says are written before being read."""
    data, unwritten = pointer.allocation.snapshot(), 0
    for binding in pointer.origins:
        unwritten |= binding.uninitialized * binding.is_active
    return effects.poisoned(data, unwritten) if unwritten else data


def reach(machine: Machine, roots: Iterable[Pointer], *, is_restricted: bool = True) -> Reach:
    """What can be read from these pointers on, under the attributes that are in force."""
    found, waiting, is_restricted = Reach(), list(roots), is_restricted and bool(machine.scopes)
    unshielded: set[Allocation] = set()
    while waiting:
        pointer = waiting.pop()
        allocation = pointer.allocation
        if allocation.code is not None or allocation in unshielded:
            continue
        if is_restricted and not effects.allowed_access(machine, pointer) & effects.READ:
            found.unreadable.add(allocation)
            continue
        found.view[allocation] = _readable(pointer)
        if not (is_restricted and effects.is_shielded(machine, pointer)):
            unshielded.add(allocation)
            waiting += allocation.stored_pointers()
    found.unreadable -= found.view.keys()
    found.shielded = found.view.keys() - unshielded
    return found


def final_view(machine: Machine, result: Datum) -> View:
    """What the caller can read once the run is over."""
    if not machine.objects and isinstance(result, int):
        return {}
    shared = [
        Pointer(each, 0) for each in machine.objects.values() if each.shared and not each.is_unique
    ]
    roots = [*pointers_in(result), *machine.captured.values(), *reversed(shared)]
    return reach(machine, roots, is_restricted=False).view
