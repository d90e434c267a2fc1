"""Attributes that restrict what a call does.

A `Scope` holds those of one call site or one function while the call lasts, and every access is
checked against all active scopes. Each pointer argument gets a `Binding`, which the pointers that
are based on it carry along.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Final, cast

from llconform.reference.ir.execution.machine import Frame, Machine
from llconform.reference.ir.execution.memory import (
    UNDEF_BYTE,
    Allocation,
    Byte,
    Fragment,
    Storage,
    byte_mask,
    next_serial,
)
from llconform.reference.ir.execution.stops import UndefinedBehaviour
from llconform.reference.ir.execution.values import POISON, Datum, Pointer, scalars
from llconform.reference.ir.model import (
    NO_ATTRIBUTES,
    AttributeList,
    AttributeSet,
    Captures,
    Function,
    Instruction,
    MemoryEffects,
)
from llconform.reference.ir.model.attribute_table import CAPTURE_COMPONENTS

READ: Final = 1
WRITE: Final = 2
READ_WRITE: Final = READ | WRITE
FULL_CAPTURE: Final = CAPTURE_COMPONENTS["address"] | CAPTURE_COMPONENTS["provenance"]
#: Since this version, reading what a call may only write gives poison. Before, it was undefined.
_POISON_READS_SINCE: Final = 19

_OF_FUNCTIONS: Final = frozenset(
    {"memory", "readnone", "readonly", "writeonly", "argmemonly", "inaccessiblememonly"}
    | {"inaccessiblemem_or_argmemonly", "nounwind", "willreturn", "mustprogress", "nofree"}
    | {"nosync", "norecurse", "nocallback"}
)
_OF_PARAMETERS: Final = frozenset(
    {"readnone", "readonly", "writeonly", "noalias", "nocapture", "captures", "nofree"}
    | {"initializes", "dead_on_return", "dead_on_unwind"}
)


def _access(attributes: AttributeSet) -> int:
    read = 0 if "readnone" in attributes or "writeonly" in attributes else READ
    return read | (0 if "readnone" in attributes or "readonly" in attributes else WRITE)


@lru_cache(maxsize=1024)
def _memory_effects(attributes: AttributeSet) -> tuple[int, int, int]:
    """The access that is allowed to argument memory, other memory and inaccessible memory."""
    if effects := cast(MemoryEffects | None, attributes.keywords.get("memory")):
        return effects.access("argmem"), effects.access("other"), effects.access("inaccessiblemem")
    access, arguments = _access(attributes), "argmemonly" in attributes
    inaccessible = "inaccessiblememonly" in attributes
    other = not (arguments or inaccessible or "inaccessiblemem_or_argmemonly" in attributes)
    return access * (not inaccessible), access * other, access * (not arguments)


def _captures(attributes: AttributeSet) -> Captures:
    default = Captures() if "nocapture" in attributes else Captures(FULL_CAPTURE, FULL_CAPTURE)
    return cast(Captures, attributes.keywords.get("captures", default))


def _access_after(components: int) -> int:
    """What a copy of a pointer may do after the call, if so much of it was captured."""
    provenance = components & CAPTURE_COMPONENTS["provenance"]
    return READ_WRITE if provenance == CAPTURE_COMPONENTS["provenance"] else READ * bool(provenance)


@dataclass(eq=False, slots=True)
class Binding:
    """One pointer argument of one call. The sets of bytes are masks within `allocation`."""

    name: str
    allocation: Allocation
    attributes: AttributeSet
    access: int
    captures: Captures
    is_active: bool = True
    read: int = 0
    written: int = 0
    read_otherwise: int = 0
    written_otherwise: int = 0
    #: What `initializes` names and has not been written yet.
    uninitialized: int = 0
    #: The objects in which a pointer based on it was stored.
    holders: set[Allocation] = field(default_factory=set)


class Scope:
    def __init__(self, name: str, attributes: AttributeSet) -> None:
        self.name, self.attributes = name, attributes
        self.argument_memory, self.other_memory, self.inaccessible = _memory_effects(attributes)
        self.serial = next_serial()
        self.bindings: list[Binding] = []
        self.exclusive: list[Binding] = []
        #: What the call has written, of memory that it may not otherwise read.
        self.written: dict[Allocation, int] = {}
        #: For a call site: the instruction and its frame.
        self.site: tuple[Frame, Instruction] | None = None
        #: Whether code outside the module can call the function whose attributes these are.
        self.is_exported = False

    def owns(self, allocation: Allocation) -> bool:
        """Whether the call has made the object itself."""
        is_made = allocation.storage in (Storage.STACK, Storage.HEAP)
        return is_made and allocation.serial > self.serial

    def has_left(self, allocation: Allocation) -> bool:
        """Whether this is a tail call, and the object lies in its caller's frame."""
        if allocation.storage is not Storage.STACK or self.site is None:
            return False
        return _is_tail(self.site[1]) and self.site[0].holds(allocation)

    def allows(self, pointer: Pointer) -> int:
        allocation = pointer.allocation
        if self.has_left(allocation):
            return 0
        if self.owns(allocation) or not allocation.writable:
            return READ_WRITE
        is_argument = any(binding in self.bindings for binding in pointer.origins)
        return self.argument_memory if is_argument else self.other_memory


def _is_tail(op: Instruction) -> bool:
    return getattr(op, "tail", None) in ("tail", "musttail")


@lru_cache(maxsize=1024)
def _restricts(attributes: AttributeList) -> bool:
    return not _OF_FUNCTIONS.isdisjoint(attributes.function.keywords) or any(
        not _OF_PARAMETERS.isdisjoint(each.keywords) for each in attributes.parameters
    )


def enter(
    machine: Machine,
    name: str,
    attributes: AttributeList,
    arguments: list[Datum],
    site: tuple[Frame, Instruction] | None = None,
) -> Scope | None:
    """Start a call, if anything restricts it. Pointers among `arguments` are bound in place."""
    has_site = site is not None and (_is_tail(site[1]) or bool(site[1].attachments))
    if not has_site and not _restricts(attributes):
        return None
    scope = Scope(name, attributes.function)
    scope.site = site if has_site else None
    is_located = scope.argument_memory != scope.other_memory
    for index, argument in enumerate(arguments):
        given = attributes.parameter(index)
        if site and _is_by_value(site[1], index, given):
            # At a call site, they say what becomes of the original, and the callee has a copy.
            given = NO_ATTRIBUTES
        if isinstance(argument, Pointer) and (is_located or given):
            binding = _bind(f"argument {index} of {name}", argument, given)
            scope.bindings.append(binding)
            if "noalias" in given:
                scope.exclusive.append(binding)
            kept = (
                each for each in argument.origins if each.is_active or each.access != READ_WRITE
            )
            arguments[index] = Pointer(argument.allocation, argument.offset, (*kept, binding))
    machine.scopes.append(scope)
    return scope


def _is_by_value(call: Instruction, index: int, given: AttributeSet) -> bool:
    """LLVM also goes by the callee's attribute, if the call lacks it."""
    callee = getattr(call, "callee", None)
    is_declared = isinstance(callee, Function) and "byval" in callee.attributes.parameter(index)
    return is_declared or "byval" in given


def _bind(name: str, pointer: Pointer, attributes: AttributeSet) -> Binding:
    allocation = pointer.allocation
    binding = Binding(name, allocation, attributes, _access(attributes), _captures(attributes))
    for lower, upper in cast(Sequence[tuple[int, int]], attributes.keywords.get("initializes", ())):
        start, end = pointer.offset + lower, pointer.offset + upper
        start, end = max(start, 0), min(end, allocation.size)
        binding.uninitialized |= byte_mask(start, end - start) if start < end else 0
    if "writable" in attributes:
        size = cast(int, attributes.keywords.get("dereferenceable", 0))
        if size and not allocation.writable:
            raise UndefinedBehaviour(f"{name} is writable, and points into a constant")
        binding.written = binding.read = byte_mask(pointer.offset, size) if size else 0
    return binding


def leave(machine: Machine, scope: Scope | None, result: Datum, *, unwinds: bool = False) -> Datum:
    """End a call. Gives its result, as `captures` leaves that."""
    if scope is None:
        return result
    machine.scopes.pop()
    if unwinds and "nounwind" in scope.attributes:
        raise UndefinedBehaviour(f"{scope.name} is nounwind, and unwinds")
    for binding in scope.bindings:
        attributes, captures = binding.attributes, binding.captures
        if "dead_on_return" in attributes or (unwinds and "dead_on_unwind" in attributes):
            _fill(binding.allocation, binding.written, POISON)
        elif not unwinds:
            _fill(binding.allocation, binding.uninitialized, UNDEF_BYTE)
        binding.is_active, binding.access = False, _access_after(captures.other)
        if captures.other != FULL_CAPTURE:
            result = _returned(machine, binding, result)
        if not captures.other:
            _forget_copies(machine, scope, binding)
    return result


def _offsets(mask: int) -> Iterator[int]:
    return (offset for offset, bit in enumerate(reversed(f"{mask:b}")) if bit == "1")


def _fill(allocation: Allocation, mask: int, byte: Byte) -> None:
    for offset in _offsets(mask):
        allocation.overwrite(offset, [byte])


def _returned(machine: Machine, binding: Binding, result: Datum) -> Datum:
    if isinstance(result, tuple):
        return tuple(_returned(machine, binding, part) for part in result)
    if not isinstance(result, Pointer) or binding not in result.origins:
        return result
    components = binding.captures.returned | binding.captures.other
    if not components:
        machine.dispute(f"{binding.name} must not be captured, and is returned")
        return POISON
    after = Binding(binding.name, binding.allocation, binding.attributes, 0, binding.captures)
    after.is_active, after.access = False, _access_after(components)
    origins = tuple(after if each is binding else each for each in result.origins)
    return Pointer(result.allocation, result.offset, origins)


def _forget_copies(machine: Machine, scope: Scope, binding: Binding) -> None:
    """A copy of an uncaptured pointer that outlives the call is of no use to anyone."""
    for holder in binding.holders:
        if holder.storage is Storage.STACK and scope.owns(holder):
            continue
        for offset, byte in enumerate(holder.contents):
            if isinstance(byte, Fragment) and binding in byte.pointer.origins:
                machine.dispute(f"{binding.name} must not be captured, and is stored")
                holder.overwrite(offset, [POISON])


def note_stored_pointers(holder: Allocation, data: Sequence[Byte]) -> None:
    for byte in data:
        if isinstance(byte, Fragment):
            for binding in byte.pointer.origins:
                binding.holders.add(holder)


def allowed_access(machine: Machine, pointer: Pointer) -> int:
    """What all that is in force allows through this pointer, `noalias` aside."""
    access = READ_WRITE if pointer.allocation.writable else READ
    for binding in pointer.origins:
        access &= binding.access
    for scope in machine.scopes:
        access &= scope.allows(pointer)
    return access


def is_shielded(machine: Machine, pointer: Pointer) -> bool:
    """Whether its object belongs to a `noalias` argument that it is not based on."""
    return any(
        binding.allocation is pointer.allocation and binding not in pointer.origins
        for scope in machine.scopes
        for binding in scope.exclusive
    )


def check_read(machine: Machine, pointer: Pointer, data: list[Byte]) -> list[Byte]:
    """The bytes that a load gives, where memory holds `data`."""
    touched, hidden, by = byte_mask(pointer.offset, len(data)), 0, ""
    for binding in pointer.origins:
        if not binding.access & READ:
            if not binding.is_active or "readnone" in binding.attributes:
                raise UndefinedBehaviour(_misuse("load", binding))
            hidden, by = hidden | touched & ~binding.written, binding.name
        if binding.is_active and touched & binding.uninitialized:
            data = poisoned(data, (touched & binding.uninitialized) >> pointer.offset)
    for scope in machine.scopes:
        if not scope.allows(pointer) & READ:
            _check_tail(scope, pointer)
            if unwritten := touched & ~scope.written.get(pointer.allocation, 0):
                hidden, by = hidden | unwritten, scope.name
        _check_exclusive(scope, pointer, touched, writes=False)
    if not hidden:
        return data
    problem = f"load from {pointer}, which {by} may not read"
    if machine.layout.version < _POISON_READS_SINCE:
        raise UndefinedBehaviour(problem)
    machine.dispute(problem)
    return poisoned(data, hidden >> pointer.offset)


def poisoned(data: Sequence[Byte], mask: int) -> list[Byte]:
    return [POISON if mask >> offset & 1 else byte for offset, byte in enumerate(data)]


def check_write(machine: Machine, pointer: Pointer, size: int, *, is_plain: bool = True) -> None:
    """`is_plain` is false for a volatile or atomic store."""
    touched = byte_mask(pointer.offset, size)
    for binding in pointer.origins:
        if not binding.access & WRITE:
            raise UndefinedBehaviour(_misuse("store", binding))
        if binding.is_active and touched & binding.uninitialized and not is_plain:
            raise UndefinedBehaviour(f"a volatile or atomic store initializes {binding.name}")
        binding.written |= touched
        binding.uninitialized &= ~touched
    for scope in machine.scopes:
        access = scope.allows(pointer)
        if not access & WRITE:
            _check_tail(scope, pointer)
            raise UndefinedBehaviour(f"store to {pointer}, which {scope.name} may not write")
        if not scope.argument_memory & scope.other_memory & READ:
            scope.written[pointer.allocation] = scope.written.get(pointer.allocation, 0) | touched
        _check_exclusive(scope, pointer, touched, writes=True)


def _misuse(kind: str, binding: Binding) -> str:
    if not binding.is_active:
        return f"{kind} through {binding.name}, which that call must not capture"
    attribute = "readnone" if "readnone" in binding.attributes else "readonly"
    return f"{kind} through {binding.name}, which is {attribute}"


def _check_tail(scope: Scope, pointer: Pointer) -> None:
    if scope.has_left(pointer.allocation):
        raise UndefinedBehaviour(f"a tail call accesses {pointer}, on its caller's stack")


def _check_exclusive(scope: Scope, pointer: Pointer, touched: int, *, writes: bool) -> None:
    """Bytes that the call changes are accessed either through a `noalias` argument, or never."""
    for binding in scope.exclusive:
        if binding.allocation is not pointer.allocation:
            continue
        if binding in pointer.origins:
            binding.read |= touched
            conflicts = binding.read_otherwise if writes else binding.written_otherwise
        else:
            binding.read_otherwise |= touched
            binding.written_otherwise |= touched * writes
            conflicts = binding.read if writes else binding.written
        if conflicts & touched:
            raise UndefinedBehaviour(
                f"{binding.name} is noalias, and {pointer} is also accessed through another pointer"
            )


def check_free(machine: Machine, pointer: Pointer) -> None:
    for binding in pointer.origins:
        if binding.is_active and "nofree" in binding.attributes:
            raise UndefinedBehaviour(f"{binding.name} is nofree, and is freed")
    for scope in machine.scopes:
        if "nofree" in scope.attributes and not scope.owns(pointer.allocation):
            raise UndefinedBehaviour(f"{scope.name} is nofree, and frees {pointer}")
    check_write(machine, pointer, pointer.allocation.size)


def forbid(machine: Machine, attribute: str, what: str) -> None:
    """Undefined if an active call has the attribute."""
    for scope in machine.scopes:
        if attribute in scope.attributes:
            raise UndefinedBehaviour(f"{scope.name} is {attribute}, and {what}")


def is_in_force(machine: Machine, attribute: str) -> bool:
    return any(attribute in scope.attributes for scope in machine.scopes)


def may_capture(value: Datum, *, by_returning: bool = False) -> bool:
    """Whether the callee may keep these pointers, with all their rights."""
    return all(
        (binding.captures.other | binding.captures.returned * by_returning) == FULL_CAPTURE
        for pointer in scalars(value)
        if isinstance(pointer, Pointer)
        for binding in pointer.origins
        if binding.is_active
    )
