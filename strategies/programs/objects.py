"""Objects in memory, and pointers to their parts."""

from dataclasses import replace
from math import gcd
from typing import cast

from llconform.reference.ir.model import (
    I1,
    I8,
    I32,
    I64,
    NO_FLAGS,
    VOID,
    Alloca,
    ArrayType,
    Constant,
    ConstantExpr,
    Function,
    GetElementPtr,
    GlobalVariable,
    Linkage,
    Load,
    Store,
    StructType,
    Type,
    Value,
    VectorType,
    element_type,
)
from llconform.strategies import numbers
from llconform.strategies.programs.palette import USUAL_INTEGERS
from llconform.strategies.programs.writer import Place, Writer


def array_type(w: Writer) -> ArrayType:
    """An array of integers of whole bytes."""
    elements = [each for each in w.palette.integers if each in USUAL_INTEGERS]
    return ArrayType(w.choices.pick(elements), w.choices.pick((4, 2, 3, 5, 8)))


def _object_type(w: Writer) -> Type:
    match w.choices.below(6):
        case 0:
            return w.palette.shaped(w.palette.scalar())
        case 1 | 2:
            return array_type(w)
        case 3:
            return ArrayType(w.palette.shaped(w.palette.scalar()), w.choices.between(1, 4))
    return w.choices.pick([*w.palette.aggregates, w.palette.compound(2)])


def _alignment(w: Writer, type: Type) -> int:
    return w.layout.abi_alignment(type) << w.choices.pick((0, 0, 1, 2))


def add_global(w: Writer, type: Type | None = None) -> Place:
    """One of a given type is never constant."""
    choices = w.choices
    is_constant = type is None and choices.chance(0.2)
    type = type or _object_type(w)
    variable = GlobalVariable(
        f"g{len(w.module.variables)}",
        type,
        numbers.constant(choices, type),
        is_constant=is_constant,
        linkage=Linkage.INTERNAL if is_constant else Linkage.EXTERNAL,
        address_space=choices.pick(w.options.address_spaces),
        typed=w.typed,
    )
    variable.align = align = _alignment(w, type)
    return Place(w.module.add(variable), type, align, writable=not is_constant)


def new_global(
    w: Writer, name: str, initializer: Constant, linkage: Linkage = Linkage.EXTERNAL
) -> Place:
    """A variable for one statement's own use."""
    type, space = initializer.type, w.options.address_spaces[0]
    name += str(len(w.module.variables))
    variable = GlobalVariable(
        name, type, initializer, linkage=linkage, address_space=space, typed=w.typed
    )
    variable.align = align = w.layout.abi_alignment(type)
    return Place(w.module.add(variable), type, align)


def stack_slot(w: Writer, type: Type, name: str, align: int | None = None) -> Place:
    """An `alloca` at the start of the function, which the caller has yet to initialise."""
    align, space = align or w.layout.abi_alignment(type), w.layout.alloca_address_space
    slot = Alloca(type, align=align, address_space=space, typed=w.typed, name=name)
    entry = cast(Function, w.block.parent).entry
    return Place(entry.insert(slot, entry.first), type, align)


def add_stack_object(w: Writer) -> Place:
    plain = w.options.plain_stack_arrays
    type = ArrayType(w.palette.scalar(), w.choices.between(2, 8)) if plain else _object_type(w)
    rule = w.options.stack_alignment
    align = rule(w.layout, type) if rule else _alignment(w, type)
    place = replace(stack_slot(w, type, "object", align), plain=plain)
    if not plain and is_dense(w, type) and w.uses("intrinsic", 0.4):
        fill(w, place)
    elif not plain and w.uses("aggregate", 0.3):
        store(w, place, w.operand(type))
    else:
        _store_each(w, place)
    return place


def _store_each(w: Writer, place: Place) -> None:
    type = place.type
    if not type.is_aggregate:
        store(w, place, w.operand(type))
        return
    for index in range(type.count if isinstance(type, ArrayType) else len(type.subtypes)):
        _store_each(w, step(w, place, [index]))


def is_dense(w: Writer, type: Type) -> bool:
    """Whether it has no padding, and any bytes are a value of it."""
    if isinstance(type, ArrayType):
        return is_dense(w, type.element)
    return type in USUAL_INTEGERS and w.layout.alloc_size(type) == w.layout.store_size(type)


def _is_volatile(w: Writer) -> bool:
    return w.uses("volatile", 0.15)


def fill(w: Writer, place: Place, *, volatile: bool = False) -> None:
    pointer, size = w.pointer_to(I8, place), w.number(I64, w.layout.store_size(place.type))
    arguments = [pointer, w.operand(I8), size, w.number(I1, volatile or _is_volatile(w))]
    w.intrinsic("memset", VOID, arguments, pointer.type, I64)


def copy(w: Writer, name: str, target: Place, source: Place, *, volatile: bool = False) -> None:
    """`name` is `memcpy` or `memmove`."""
    to, origin = w.pointer_to(I8, target), w.pointer_to(I8, source)
    size = w.number(I64, w.layout.store_size(target.type))
    arguments = [to, origin, size, w.number(I1, volatile or _is_volatile(w))]
    w.intrinsic(name, VOID, arguments, to.type, origin.type, I64)


def load(w: Writer, place: Place) -> Value:
    align = _access_alignment(w, place)
    return w.emit(Load(place.type, place.pointer, align=align, volatile=_is_volatile(w)))


def store(w: Writer, place: Place, value: Value) -> None:
    align = _access_alignment(w, place)
    w.emit(Store(value, place.pointer, align=align, volatile=_is_volatile(w)))


def _access_alignment(w: Writer, place: Place) -> int:
    natural = min(place.align, w.layout.abi_alignment(place.type))
    return w.choices.pick((natural, natural, natural, place.align, 1))


def _address_flags(w: Writer) -> frozenset[str]:
    """For a `getelementptr` that goes forwards within its object, which keeps every promise."""
    if "flags" not in w.features:
        return NO_FLAGS
    bound = ["inbounds"] if w.choices.chance(w.options.inbounds) else w.choices.pick(([], ["nusw"]))
    flags = frozenset(bound + ["nuw"] * w.choices.chance(0.2))
    return flags if w.version >= 19 else flags & {"inbounds"}


def step(w: Writer, place: Place, indices: list[int | Value]) -> Place:
    """The part of `place` that the indices lead to."""
    type, align = place.type, place.align
    operands: list[Value] = [w.number(w.palette.word, 0)]
    for index in indices:
        known = index if isinstance(index, int) else None
        inner = cast(Type, element_type(type, known or 0))
        if isinstance(type, StructType):
            offset, index_type = w.layout.struct_layout(type).offsets[known or 0], I32
        else:
            offset = w.layout.alloc_size(inner) * (1 if known is None else known)
            index_type = w.palette.word
        operands.append(w.number(index_type, index) if isinstance(index, int) else index)
        type, align = inner, gcd(align, offset)
    address = GetElementPtr(place.type, place.pointer, operands, flags=_address_flags(w))
    return replace(place, pointer=_emit_or_fold(w, address), type=type, align=align)


def _emit_or_fold(w: Writer, address: GetElementPtr) -> Value:
    """The instruction, or now and then the same as a constant expression."""
    constants = [each for each in address.operands if isinstance(each, Constant)]
    if len(constants) < len(address.operands) or not w.uses("pointer", 0.5):
        return w.emit(address)
    address.drop_operands()
    flags, source = address.flags, address.source_type
    return ConstantExpr(address.opcode, address.type, constants, flags=flags, source_type=source)


def _index(w: Writer, count: int) -> int | Value:
    """A constant, a loop's counter, or any value made small enough."""
    if count == 1 or not w.choices.chance(0.6):
        return w.choices.below(count)
    counters = [
        value
        for values in w.scope.values.values()
        for value in values
        if w.ceilings.get(value, count) < count
    ]
    index = w.choices.pick(counters) if counters else w.below(w.palette.word, count)
    return w.resized(index, I64) if w.choices.chance(0.5) else index


def part_of(w: Writer, place: Place) -> Place:
    """A scalar or vector in `place`, reached by one `getelementptr` or by several."""
    indices: list[int | Value] = []
    type = place.type
    while type.is_aggregate or _enters_vector(w, type):
        if isinstance(type, (ArrayType, VectorType)):
            indices.append(_index(w, type.count))
            type = type.element
        else:
            indices.append(field := w.choices.below(len(type.subtypes)))
            type = type.subtypes[field]
        if w.choices.chance(0.2):
            place, indices = step(w, place, indices), []
    return step(w, place, indices) if indices else place


def _enters_vector(w: Writer, type: Type) -> bool:
    return isinstance(type, VectorType) and is_dense(w, type.element) and w.uses("pointer", 0.3)


def window(w: Writer, place: Place, type: Type) -> Place:
    """Some of the bytes of a dense `place` as a `type`, reached from its start or from its end."""
    size = w.layout.store_size(place.type)
    offset = w.choices.between(0, size - w.layout.store_size(type))
    pointer = w.pointer_to(I8, place)
    for distance in (size, offset - size) if w.choices.chance(0.4) else (offset,):
        flags = _address_flags(w) - ({"nuw"} if distance < 0 else set())
        index = w.number(w.palette.word, distance)
        pointer = w.emit(GetElementPtr(I8, pointer, [index], flags=flags))
    moved = replace(place, pointer=pointer, align=gcd(place.align, offset))
    return replace(moved, pointer=w.pointer_to(type, moved), type=type)
