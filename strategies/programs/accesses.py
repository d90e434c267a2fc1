"""Statements that read and write memory. Each does nothing if there is no place that suits it."""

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
    Value,
)
from llconform.reference.ir.model.opcodes import ATOMIC_OPERATIONS
from llconform.strategies.programs import objects
from llconform.strategies.programs.palette import USUAL_INTEGERS
from llconform.strategies.programs.recipes import statement
from llconform.strategies.programs.writer import Place, Writer


def some_place(w: Writer, suits: Callable[[Place], bool] = lambda _: True) -> Place | None:
    places = [place for place in w.scope.places if suits(place)]
    return w.choices.pick(places) if places else None


def some_part(w: Writer, suits: Callable[[Place], bool] = lambda _: True) -> Place | None:
    """A scalar or vector in some place. Later statements may use the same pointer again."""
    place = some_place(w, suits)
    if place is None:
        return None
    part = objects.part_of(w, place)
    if part is not place and w.choices.chance(0.4):
        w.scope.places.append(part)
    return part


def _is_open_array(w: Writer, place: Place) -> bool:
    return not place.plain and isinstance(place.type, ArrayType) and objects.is_dense(w, place.type)


@statement("load", 90)
def load(w: Writer, _: str) -> Value | None:
    part = some_part(w)
    return objects.load(w, part) if part else None


@statement("store", 90)
def store(w: Writer, _: str) -> None:
    if part := some_part(w, lambda place: place.writable):
        objects.store(w, part, w.without_nan(w.operand(part.type)))


@statement("load-aggregate", 12, "aggregate")
def load_aggregate(w: Writer, _: str) -> Value | None:
    place = some_place(w, lambda place: place.type.is_aggregate and not place.plain)
    if place is None:
        return None
    value = objects.load(w, place)
    if twin := some_place(w, lambda other: other.type is place.type and other.writable):
        objects.store(w, twin, value)
    return value


@statement("pun", 30, "pointer")
def pun(w: Writer, _: str) -> Value | None:
    """Read or write an array's bytes as another type."""
    type = w.palette.shaped(w.choices.pick(USUAL_INTEGERS))
    size = w.layout.store_size
    place = some_place(w, lambda place: _is_open_array(w, place) and size(place.type) >= size(type))
    if place is None:
        return None
    part = objects.window(w, place, type)
    if place.writable and w.choices.chance(0.5):
        objects.store(w, part, w.operand(type))
        return None
    return objects.load(w, part)


@statement("memset memcpy memmove", 6, "intrinsic")
def transfer(w: Writer, name: str) -> None:
    target = some_place(w, lambda place: _is_open_array(w, place) and place.writable)
    if target is None and "global" in w.features:
        w.scope.places.append(target := objects.add_global(w, objects.array_type(w)))
    if target is None or not _is_open_array(w, target):
        return
    source = some_place(w, lambda place: _is_open_array(w, place)) or target
    if name == "memmove" and w.choices.chance(0.6):
        source = target
    most = min(w.layout.store_size(each.type) for each in (source, target))
    span = ArrayType(I8, most if w.choices.chance(0.25) else w.choices.between(1, most))
    if name == "memset":
        objects.fill(w, objects.window(w, target, span))
        return
    name = "memmove" if source.pointer is target.pointer else name
    objects.copy(w, name, objects.window(w, target, span), objects.window(w, source, span))


def _two_alike(w: Writer) -> tuple[Place, Place] | None:
    """Pointers of one type, often into one array."""
    place = some_place(w, lambda place: isinstance(place.type, ArrayType))
    if place is None:
        return None
    other = some_place(w, lambda each: (each.type, each.space) == (place.type, place.space))
    first, second = objects.part_of(w, place), objects.part_of(w, other or place)
    return (first, second) if first.type is second.type else None


@statement("select-pointer", 16, "pointer")
def select_pointer(w: Writer, _: str) -> Value | None:
    if not (pair := _two_alike(w)):
        return None
    first, second = pair
    pointer = w.select(w.value(I1), first.pointer, second.pointer)
    align, writable = min(first.align, second.align), first.writable and second.writable
    chosen = replace(first, pointer=pointer, align=align, writable=writable)
    w.scope.places.append(chosen)
    return objects.load(w, chosen)


@statement("compare-pointers subtract-pointers", 8, "pointer")
def relate_pointers(w: Writer, name: str) -> Value | None:
    place = some_place(w, lambda place: place.type.is_aggregate)
    if place is None:
        return None
    first, second = objects.part_of(w, place), objects.part_of(w, place)
    a, b = first.pointer, w.pointer_to(first.type, second)
    if name == "compare-pointers":
        return w.icmp(w.choices.pick(("eq", "ne", "ult", "ule", "ugt", "uge")), a, b)
    if place.plain or w.layout.pointer_bits(place.space) < w.palette.word.bits:
        return None
    word = w.palette.word
    return w.binary("sub", w.cast("ptrtoint", a, word), w.cast("ptrtoint", b, word))


@statement("spill-pointer", 8, "pointer stack")
def spill_pointer(w: Writer, _: str) -> None:
    """Pass a pointer through memory."""
    if part := some_part(w, lambda place: not place.plain):
        slot = objects.stack_slot(w, part.pointer.type, "spill")
        objects.store(w, slot, part.pointer)
        w.scope.places.append(replace(part, pointer=objects.load(w, slot)))


@statement("pointer-as-integer", 4, "pointer")
def pointer_as_integer(w: Writer, _: str) -> Value | None:
    part = some_part(w, lambda place: place.space == 0 and not place.plain)
    if part is None or w.layout.pointer_bits() != I64.bits:
        return None
    pointer = w.cast("inttoptr", w.cast("ptrtoint", part.pointer, I64), part.pointer.type)
    return objects.load(w, replace(part, pointer=pointer))


@statement("vector-of-pointers", 6, "pointer vector")
def vector_of_pointers(w: Writer, _: str) -> Value | None:
    """Compute several addresses at once, and load from one of them."""
    place = some_place(w, lambda place: _is_open_array(w, place))
    if place is None:
        return None
    array, word = cast(ArrayType, place.type), w.palette.word
    indices = [w.number(word, 0), w.below(w.palette.vector(word), array.count)]
    pointers = w.emit(GetElementPtr(array, place.pointer, indices))
    pointer = w.emit(ExtractElement(pointers, w.below(word, w.palette.lanes)))
    return objects.load(w, replace(place, pointer=pointer, type=array.element, align=1))


@statement("temporary", 6, "stack intrinsic")
def temporary(w: Writer, _: str) -> Value:
    """A stack slot that lives between two markers. Before LLVM 22 they take its size."""
    slot = objects.stack_slot(w, w.choices.pick(w.palette.integers), "temporary")
    pointer = w.pointer_to(I8, slot)
    size = [w.number(I64, w.layout.alloc_size(slot.type))] if w.version < 22 else []
    w.intrinsic("lifetime.start", VOID, [*size, pointer], pointer.type)
    objects.store(w, slot, w.value(slot.type))
    value = objects.load(w, slot)
    w.intrinsic("lifetime.end", VOID, [*size, pointer], pointer.type)
    return value


@statement("addrspacecast", 10, "pointer")
def cast_to_generic(w: Writer, _: str) -> None:
    if part := some_part(w, lambda place: place.space != 0 and not place.plain):
        pointer = w.cast("addrspacecast", part.pointer, w.pointer_type(part.type, 0))
        w.scope.places.append(replace(part, pointer=pointer))


@statement("atomicrmw", 16, "atomic")
@statement("cmpxchg", 6, "atomic")
def atomic(w: Writer, opcode: str) -> Value | None:
    part = some_part(w, lambda place: place.writable and not place.plain)
    if part is None or part.type not in USUAL_INTEGERS:
        return None
    size, order = w.layout.store_size(part.type), Ordering.SEQ_CST
    if part.align < size:
        return None
    if opcode == "cmpxchg":
        expected = objects.load(w, part) if w.choices.chance(0.5) else w.operand(part.type)
        exchange = CmpXchg(part.pointer, expected, w.value(part.type), order, order, align=size)
        return w.emit(ExtractValue(w.emit(exchange), [w.choices.below(2)]))
    operation = w.choices.pick([name for name in ATOMIC_OPERATIONS if name[0] != "f"])
    if w.version not in ATOMIC_OPERATIONS[operation]:
        operation = "xchg"
    return w.emit(AtomicRMW(operation, part.pointer, w.operand(part.type), order, align=size))


@statement("fence", 2, "atomic")
def fence(w: Writer, _: str) -> None:
    w.emit(Fence(Ordering.SEQ_CST))
