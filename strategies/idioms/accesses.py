"""Idioms of loads, stores and the addresses that they use."""

from dataclasses import replace
from typing import cast

from llconform.reference.ir.model import (
    I1,
    I8,
    I16,
    I32,
    I64,
    ArrayType,
    ExtractValue,
    GetElementPtr,
    InsertValue,
    Instruction,
    IntType,
    Load,
    MDString,
    OperandBundle,
    Store,
    StructType,
    Type,
    Value,
    VectorType,
    null_value,
)
from llconform.strategies.idioms.builder import IdiomBuilder
from llconform.strategies.idioms.expressions import condition, term, test_of
from llconform.strategies.idioms.table import idiom
from llconform.strategies.programs import memory
from llconform.strategies.programs.annotations import annotate_result, guessed_facts
from llconform.strategies.programs.builder import Location
from llconform.strategies.programs.vectors_and_aggregates import path_into

_SIZE = 16


def _object(b: IdiomBuilder, on_stack: float, *, is_blank: bool = False) -> Location:
    """`_SIZE` bytes."""
    element = b.pick((I8, I32, I64, I16))
    count = _SIZE // b.layout.alloc_size(element)
    if not b.uses("stack", on_stack):
        return b.viewed(b.array(element, count), I8)
    vector = VectorType(element, 8 * _SIZE // element.bits)
    types = (ArrayType(element, count), vector, StructType((element,) * count))
    type = b.pick(types[: 2 + (count <= 4)])
    slot = b.viewed(memory.stack_slot(b, type, "object", b.pick((1, 4, 8, 16))), I8)
    if not is_blank:
        memory.fill(b, b.viewed(slot, ArrayType(I8, _SIZE)))
    return slot


def _accessed_type(b: IdiomBuilder) -> Type:
    if b.chance(0.75):
        return b.element_type(0.15)
    odd = (IntType(24), I1, IntType(12), VectorType(I1, 8), VectorType(IntType(4), 4))
    return b.pick((VectorType(I16, 2), VectorType(I8, 4), VectorType(I32, 2), b.pick(odd)))


def _slice(b: IdiomBuilder, object: Location, type: Type, within: int = _SIZE) -> Location:
    size = b.layout.store_size(type)
    room = max(0, within - size)
    offset = (
        b.choices.between(0, room) if b.chance(0.3) else size * b.choices.between(0, room // size)
    )
    return b.bytes_at(object, offset, type)


def _span(b: IdiomBuilder, object: Location, size: int) -> Location:
    offset = b.choices.between(0, _SIZE - size) if b.chance(0.4) else 0
    return b.bytes_at(object, offset, ArrayType(I8, size))


def _write(b: IdiomBuilder, object: Location, within: int = _SIZE) -> None:
    if b.uses("intrinsic", 0.2):
        memory.fill(b, _span(b, object, b.pick((_SIZE, 8, 4, 12, 3))))
        return
    part = _slice(b, object, _accessed_type(b), within)
    value = b.constant(part.type) if b.chance(0.6) else b.value(part.type)
    is_volatile = "volatile" in b.options.features and b.chance(0.08)
    b.emit(Store(value, part.pointer, align=b.pick((part.align, 1)), volatile=is_volatile))


@idiom("overwrite")
def overwrite(b: IdiomBuilder) -> Value | None:
    """Stores that cover each other wholly or in part, with reads and branches between them."""
    object, other, within = _object(b, 0.3), _object(b, 0.1), b.pick((4, 8, 8, _SIZE))
    for _ in b.choices.repeat(2, 5):
        _write(b, object, within)
        match b.choices.below(12):
            case 0:
                b.effect(memory.load(b, _slice(b, b.pick((object, other)), b.element_type(0))))
            case 1:
                b.branch(condition(b), lambda: _write(b, object, within))
            case 2:
                part = _slice(b, object, b.element_type(0), within)
                memory.store(b, part, memory.load(b, part))
            case 3:
                _write(b, other)
    return memory.load(b, _slice(b, object, b.element_type(0), within)) if b.chance(0.6) else None


@idiom("slices")
def slices(b: IdiomBuilder) -> Value:
    """A stack object whose parts are written and read as several types, through chosen pointers."""
    object = _object(b, 1, is_blank=b.chance(0.3))
    for _ in b.choices.repeat(1, 4):
        _write(b, object)
    type, test = _accessed_type(b), condition(b)
    part = _slice(b, object, type)
    if b.chance(0.4):
        other = _slice(b, object if b.chance(0.6) else _object(b, 1), type)
        if b.chance(0.5):
            pointer = b.select(test, part.pointer, other.pointer)
        else:
            pointer = b.merged(test, lambda: part.pointer, other.pointer)
        part = replace(part, pointer=pointer, align=min(part.align, other.align))
    if b.chance(0.3):
        b.branch(condition(b), lambda: _write(b, object))
    return _annotated_load(b, part)


@idiom("copies")
def copies(b: IdiomBuilder) -> Value | None:
    """Bytes that pass through temporaries, while their source may change."""
    source, size = _object(b, 0.4), b.pick((_SIZE, _SIZE, 8, 12))
    first = source
    if b.chance(0.3):
        byte = b.number(I8, b.pick((0, 0, -1, 7)))
        for offset in b.choices.shuffled(range(b.choices.between(4, 8))):
            memory.store(b, b.at(source, offset), byte)
    for on_stack in (0.9, 0.2, 0.2)[: b.pick((2, 2, 3))]:
        target = _object(b, on_stack, is_blank=True)
        size -= 4 * (size > 4 and b.chance(0.2))
        if b.uses("aggregate", 0.2):
            type = ArrayType(I32, size // 4)
            memory.store(b, b.viewed(target, type), memory.load(b, b.viewed(source, type)))
        else:
            name = "memcpy" if on_stack > 0.5 and b.chance(0.8) else "memmove"
            memory.copy(b, name, _span(b, target, size), _span(b, source, size))
        if b.chance(0.25):
            _write(b, b.pick((first, source, target)))
        source = target
    return memory.load(b, _slice(b, b.pick((source, first)), I32, size))


def _annotated_load(b: IdiomBuilder, location: Location, chance: float = 0.3) -> Value:
    load = memory.load(b, location)
    if b.uses("flags", chance):
        annotate_result(cast(Instruction, load), guessed_facts(b, load.type), b.version, b.node)
    return load


@idiom("reload")
def reload(b: IdiomBuilder) -> Value:
    """A load that repeats another on some paths. The first may have metadata that is false."""
    type = b.element_type(0.1)
    place, other = b.array(type, 2), b.array(type, 2)
    first = _annotated_load(b, place, 0.6)

    def arm() -> None:
        match b.choices.below(5):
            case 0:
                memory.store(b, other, b.operand(type))
            case 1:
                memory.store(b, place, b.operand(type))
            case 2:
                b.branch(test_of(b, first), lambda: memory.store(b, place, b.constant(type)))
            case 3:
                memory.store(b, b.viewed(place, I8), b.operand(I8))
            case _:
                b.effect(first)

    if b.chance(0.8):
        b.branch(condition(b), arm, arm if b.chance(0.25) else None)
    again = _annotated_load(b, b.viewed(place, I8) if b.chance(0.1) else place, 0.2)
    if b.chance(0.6):
        b.branch(
            b.icmp("eq", again, b.constant(again.type))
            if isinstance(again.type, IntType)
            else test_of(b, again),
            b.effect,
        )
    return again


@idiom("fields")
def fields(b: IdiomBuilder) -> Value | None:
    """A whole aggregate is loaded or stored, at any alignment, for the sake of one field."""
    type = b.types.compound(2)
    object = b.array(I8, b.layout.alloc_size(type), align=b.pick((1, 1, 2, 4, 16)))
    place = b.viewed(object, type)
    whole = b.emit(Load(type, place.pointer, align=place.align))
    path, field = path_into(b, type)
    if b.chance(0.7):
        return b.emit(ExtractValue(whole, path))
    b.emit(
        Store(b.emit(InsertValue(whole, b.operand(field), path)), place.pointer, align=place.align)
    )
    return None


@idiom("bytes")
def bytes_joined(b: IdiomBuilder) -> Value:
    """A word is read piece by piece, in either order, perhaps around a store."""
    piece, count = b.pick((I8, I8, I16)), b.pick((2, 4, 4, 3))
    first, word = b.array(piece, count + 1), b.pick((I64, IntType(piece.bits * 4)))
    places = range(count)[:: -1 if b.layout.big_endian != b.chance(0.15) else 1]
    result: Value | None = None
    for position, index in enumerate(places):
        part = b.cast("zext", memory.load(b, b.at(first, index)), word)
        part = b.flagged("shl", part, position * piece.bits) if position else part
        result = b.flagged("or", result, part) if result else part
        if b.chance(0.1):
            memory.store(b, b.at(first, b.choices.below(count + 1)), b.operand(piece))
    return cast(Value, result)


def moved(b: IdiomBuilder, pointer: Value, offset: Value, element: Type = I8) -> Value:
    """A `getelementptr` with any flags, whether or not they hold."""
    start = b.cast(
        "bitcast", pointer, b.pointer_type(element, getattr(pointer.type, "address_space", 0))
    )
    flags = b.some_flags("getelementptr")
    return b.cast(
        "bitcast", b.emit(GetElementPtr(element, start, [offset], flags=flags)), pointer.type
    )


def _same_address(b: IdiomBuilder, place: Location, other: Location) -> Value:
    """A pointer that equals that of `place`, and need not be allowed to access it."""
    word = IntType(b.layout.pointer_bits(place.space))
    address = b.cast("ptrtoint", place.pointer, word)
    if b.chance(0.3) or other.space != place.space:
        return b.cast("inttoptr", address, place.pointer.type)
    distance = b.binary("sub", address, b.cast("ptrtoint", other.pointer, word))
    pointer = b.emit(GetElementPtr(I8, b.pointer_to(I8, other), [distance]))
    return b.pointer_to(place.type, other.at(pointer))


@idiom("addresses")
def addresses(b: IdiomBuilder) -> Value:
    """Two pointers are computed, compared or subtracted, and one of them is used."""
    type = b.element_type(0)
    first, word = b.array(type, 8), b.pick((I64, I32, I8))
    one = b.at(first, b.below(word, 4) if b.chance(0.6) else b.choices.below(4))
    match b.choices.below(5):
        case 0 | 1:
            other = _same_address(b, one, b.array(type, 2, align=first.align))
        case 2:
            other = moved(b, one.pointer, b.number(word, b.pick((1, -1, 4, 0))), b.pick((type, I8)))
        case _:
            other = moved(
                b, b.pick((first, one)).pointer, term(b, word, 1), b.pick((type, I8, I32))
            )
    if b.chance(0.2):
        integer = IntType(b.layout.index_bits(first.space))
        ends = (b.cast("ptrtoint", each, integer) for each in (other, one.pointer))
        return b.writer.converted(b.flagged("sub", *ends), word)
    against = null_value(other.type) if b.chance(0.1) else one.pointer
    is_equal = b.icmp(
        predicate := b.pick(("eq", "eq", "ne", "ult", "uge", "slt")),
        *b.choices.shuffled((other, against)),
    )
    if predicate not in ("eq", "ne") or b.chance(0.2):
        return is_equal
    if b.chance(0.4):
        return b.merged(is_equal, lambda: memory.load(b, one), lambda: memory.load(b, first))
    chosen = one.at(b.select(is_equal, *b.choices.shuffled((one.pointer, other))))
    if b.chance(0.5):
        memory.store(b, chosen, b.operand(type))
    return memory.load(b, chosen)


@idiom("alignment")
def alignment(b: IdiomBuilder) -> Value:
    """Accesses that claim less alignment than an assumption, or their object, gives them."""
    align, skew = b.pick((8, 16, 32)), b.pick((0, 0, 4, 2, 1))
    object = b.array(I8, 96, align=align) if b.chance(0.7) else _object(b, 1)
    start = b.at(object, skew)
    if b.chance(0.85):
        inputs = [start.pointer, b.number(I64, object.align), *[b.number(I64, skew)] * bool(skew)]
        b.assume(bundles=[OperandBundle("align", inputs)])
    first = b.viewed(b.at(start, b.pick((0, -skew, 4, 8 - skew))), type := b.pick((I32, I16, I8)))

    def access(index: Value | int) -> Value:
        pointer = b.at(first, index).pointer
        if b.chance(0.4):
            b.emit(Store(b.operand(type), pointer, align=1))
        return b.emit(Load(type, pointer, align=1))

    if isinstance(object.pointer, Instruction) or b.chance(0.6):
        return access(0)
    with b.counted(b.count(1, 4)) as (_, index):
        return access(b.binary("mul", index, b.pick((1, 2, 4)), b.flags("mul", 0.8)))


@idiom("auto-init")
def auto_init(b: IdiomBuilder) -> Value:
    """A variable that the compiler has initialised, and that only some paths use."""
    type = b.element_type()
    slot = memory.stack_slot(b, type, "variable")
    store = b.emit(Store(b.constant(type), slot.pointer, align=slot.align))
    store.attachments["annotation"] = b.node(MDString("auto-init"))

    def use() -> Value:
        if b.chance(0.3):
            b.branch(condition(b), lambda: memory.store(b, slot, b.value(type)))
        if b.chance(0.2):
            with b.counted(b.count(1, 3)):
                memory.store(
                    b,
                    slot,
                    b.flagged(
                        "fadd" if type in b.types.floats else "add",
                        memory.load(b, slot),
                        b.value(type),
                    ),
                )
        return memory.load(b, slot)

    return b.merged(condition(b), use, use if b.chance(0.15) else b.operand(type))
