"""Statements that read and write memory. Each does nothing if no location suits it."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

from llconform.reference.ir.model import (
    I1,
    I8,
    I64,
    VOID,
    ArrayType,
    AtomicRMW,
    CmpXchg,
    ExtractElement,
    ExtractValue,
    Fence,
    GetElementPtr,
    Ordering,
    Type,
    Value,
)
from llconform.reference.ir.model.opcodes import ATOMIC_OPERATIONS
from llconform.strategies.programs import memory
from llconform.strategies.programs.builder import Location, ProgramBuilder
from llconform.strategies.programs.statements import statement
from llconform.strategies.programs.type_pool import USUAL_INTEGERS


def some_location(
    b: ProgramBuilder, suits: Callable[[Location], bool] = lambda _: True
) -> Location | None:
    locations = [location for location in b.locations if suits(location)]
    return b.pick(locations) if locations else None


def some_part(
    b: ProgramBuilder, suits: Callable[[Location], bool] = lambda _: True
) -> Location | None:
    """A scalar or vector in some location. Later statements may use the same pointer again."""
    location = some_location(b, suits)
    if location is None:
        return None
    part = memory.part_of(b, location)
    if part is not location and b.chance(0.4):
        b.locations.append(part)
    return part


def _is_open_array(b: ProgramBuilder, location: Location) -> bool:
    return (
        not location.plain
        and isinstance(location.type, ArrayType)
        and memory.is_dense(b, location.type)
    )


@statement("load", 90)
def load(b: ProgramBuilder, _: str) -> Value | None:
    part = some_part(b)
    return memory.load(b, part) if part else None


@statement("store", 90)
def store(b: ProgramBuilder, _: str) -> None:
    if part := some_part(b, lambda location: location.writable):
        memory.store(b, part, b.without_nan(b.operand(part.type)))


@statement("load-aggregate", 12, "aggregate")
def load_aggregate(b: ProgramBuilder, _: str) -> Value | None:
    location = some_location(b, lambda location: location.type.is_aggregate and not location.plain)
    if location is None:
        return None
    value = memory.load(b, location)
    if twin := some_location(b, lambda other: other.type is location.type and other.writable):
        memory.store(b, twin, value)
    return value


@statement("pun", 30, "pointer")
def pun(b: ProgramBuilder, _: str) -> Value | None:
    """Read or write an array's bytes as another type."""
    type: Type = b.pick(USUAL_INTEGERS)
    type = b.types.vector(type) if b.uses("vector", 0.3) else type
    size = b.layout.store_size
    location = some_location(
        b, lambda location: _is_open_array(b, location) and size(location.type) >= size(type)
    )
    if location is None:
        return None
    part = memory.window(b, location, type)
    if location.writable and b.chance(0.5):
        memory.store(b, part, b.operand(type))
        return None
    return memory.load(b, part)


@statement("memset memcpy memmove", 6, "intrinsic")
def transfer(b: ProgramBuilder, name: str) -> None:
    target = some_location(b, lambda location: _is_open_array(b, location) and location.writable)
    if target is None and "global" in b.features:
        b.locations.append(target := memory.add_global(b, memory.array_type(b)))
    if target is None or not _is_open_array(b, target):
        return
    source = some_location(b, lambda location: _is_open_array(b, location)) or target
    if name == "memmove" and b.chance(0.6):
        source = target
    most = min(b.layout.store_size(each.type) for each in (source, target))
    span = ArrayType(I8, most if b.chance(0.25) else b.choices.between(1, most))
    if name == "memset":
        memory.fill(b, memory.window(b, target, span))
        return
    name = "memmove" if source.pointer is target.pointer else name
    memory.copy(b, name, memory.window(b, target, span), memory.window(b, source, span))


def _two_alike(b: ProgramBuilder) -> tuple[Location, Location] | None:
    """Pointers of one type, often into one array."""
    location = some_location(b, lambda location: isinstance(location.type, ArrayType))
    if location is None:
        return None
    other = some_location(
        b, lambda each: (each.type, each.space) == (location.type, location.space)
    )
    first, second = memory.part_of(b, location), memory.part_of(b, other or location)
    return (first, second) if first.type is second.type else None


@statement("select-pointer", 16, "pointer")
def select_pointer(b: ProgramBuilder, _: str) -> Value | None:
    if not (pair := _two_alike(b)):
        return None
    first, second = pair
    pointer = b.select(b.value(I1), first.pointer, second.pointer)
    align, writable = min(first.align, second.align), first.writable and second.writable
    chosen = replace(first, pointer=pointer, align=align, writable=writable)
    b.locations.append(chosen)
    return memory.load(b, chosen)


@statement("compare-pointers subtract-pointers", 8, "pointer")
def relate_pointers(b: ProgramBuilder, name: str) -> Value | None:
    location = some_location(b, lambda location: location.type.is_aggregate)
    if location is None:
        return None
    first, second = memory.part_of(b, location), memory.part_of(b, location)
    x, y = first.pointer, b.pointer_to(first.type, second)
    if name == "compare-pointers":
        return b.icmp(b.pick(("eq", "ne", "ult", "ule", "ugt", "uge")), x, y)
    if location.plain or b.layout.pointer_bits(location.space) < b.types.word.bits:
        return None
    word = b.types.word
    return b.binary("sub", b.cast("ptrtoint", x, word), b.cast("ptrtoint", y, word))


@statement("spill-pointer", 8, "pointer stack")
def spill_pointer(b: ProgramBuilder, _: str) -> None:
    """Pass a pointer through memory."""
    if part := some_part(b, lambda location: not location.plain):
        slot = memory.stack_slot(b, part.pointer.type, "spill")
        memory.store(b, slot, part.pointer)
        b.locations.append(replace(part, pointer=memory.load(b, slot)))


@statement("pointer-as-integer", 4, "pointer")
def pointer_as_integer(b: ProgramBuilder, _: str) -> Value | None:
    part = some_part(b, lambda location: location.space == 0 and not location.plain)
    if part is None or b.layout.pointer_bits() != I64.bits:
        return None
    pointer = b.cast("inttoptr", b.cast("ptrtoint", part.pointer, I64), part.pointer.type)
    return memory.load(b, replace(part, pointer=pointer))


@statement("vector-of-pointers", 6, "pointer vector")
def vector_of_pointers(b: ProgramBuilder, _: str) -> Value | None:
    """Compute several addresses at once, and load from one of them."""
    location = some_location(b, lambda location: _is_open_array(b, location))
    if location is None:
        return None
    array, word = cast(ArrayType, location.type), b.types.word
    indices = [b.number(word, 0), b.below(b.types.vector(word), array.count)]
    pointers = b.emit(GetElementPtr(array, location.pointer, indices))
    pointer = b.emit(ExtractElement(pointers, b.below(word, b.types.lanes)))
    return memory.load(b, replace(location, pointer=pointer, type=array.element, align=1))


@statement("temporary", 6, "stack intrinsic")
def temporary(b: ProgramBuilder, _: str) -> Value:
    """A stack slot that lives between two markers. Before LLVM 22 they take its size."""
    slot = memory.stack_slot(b, b.pick(b.types.integers), "temporary")
    pointer = b.pointer_to(I8, slot)
    size = [b.number(I64, b.layout.alloc_size(slot.type))] if b.version < 22 else []
    b.intrinsic("lifetime.start", VOID, [*size, pointer], pointer.type)
    memory.store(b, slot, b.value(slot.type))
    value = memory.load(b, slot)
    b.intrinsic("lifetime.end", VOID, [*size, pointer], pointer.type)
    return value


@statement("addrspacecast", 10, "pointer")
def cast_to_generic(b: ProgramBuilder, _: str) -> None:
    if part := some_part(b, lambda location: location.space != 0 and not location.plain):
        pointer = b.cast("addrspacecast", part.pointer, b.pointer_type(part.type, 0))
        b.locations.append(replace(part, pointer=pointer))


@statement("atomicrmw", 16, "atomic")
@statement("cmpxchg", 6, "atomic")
def atomic(b: ProgramBuilder, opcode: str) -> Value | None:
    part = some_part(b, lambda location: location.writable and not location.plain)
    if part is None or part.type not in USUAL_INTEGERS:
        return None
    size, order = b.layout.store_size(part.type), Ordering.SEQ_CST
    if part.align < size:
        return None
    if opcode == "cmpxchg":
        expected = memory.load(b, part) if b.chance(0.5) else b.operand(part.type)
        exchange = CmpXchg(part.pointer, expected, b.value(part.type), order, order, align=size)
        return b.emit(ExtractValue(b.emit(exchange), [b.choices.below(2)]))
    operation = b.pick([name for name in ATOMIC_OPERATIONS if name[0] != "f"])
    if b.version not in ATOMIC_OPERATIONS[operation]:
        operation = "xchg"
    return b.emit(AtomicRMW(operation, part.pointer, b.operand(part.type), order, align=size))


@statement("fence", 2, "atomic")
def fence(b: ProgramBuilder, _: str) -> None:
    b.emit(Fence(Ordering.SEQ_CST))
