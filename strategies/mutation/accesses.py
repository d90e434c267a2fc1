"""Loads, stores and transfers that overlap in a few small objects."""

from collections.abc import Callable
from typing import Final, cast

from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import (
    DOUBLE,
    FALSE,
    FLOAT,
    I1,
    I8,
    I16,
    I32,
    I64,
    VOID,
    Alloca,
    ArrayType,
    ConstantInt,
    ExtractValue,
    IntType,
    Load,
    PointerType,
    Store,
    StructType,
    Type,
    Value,
    VectorType,
)
from llconform.strategies.choices import Weighted
from llconform.strategies.mutation.editor import Editor
from llconform.strategies.peepholes import expressions
from llconform.strategies.peepholes.constants import is_number

_TYPES: Final = (
    *(I8, I8, I16, I16, I32, I32, I32, I64, FLOAT, DOUBLE, I1, IntType(24), IntType(12)),
    *(VectorType(I8, 4), VectorType(I16, 2), VectorType(I32, 2), VectorType(FLOAT, 2)),
    *(VectorType(I1, 8), VectorType(IntType(4), 4), VectorType(I8, 3)),
    *(StructType((I8, I32)), StructType((I16, StructType((I8, I16)))), ArrayType(I16, 2)),
)
_OFFSETS: Final = (0, 0, 0, 0, 0, 4, 4, 8, 2, 1, 3, 6)


def stack_object(e: Editor) -> Value:
    """Large enough for every access that is written here."""
    type = e.choices.pick(
        (ArrayType(I8, 16), ArrayType(I32, 4), StructType((I32, I16, I16, I64)), VectorType(I32, 4))
    )
    entry = e.function.entry
    space = DataLayout.parse(e.module.data_layout, e.version).alloca_address_space
    slot = Alloca(type, align=e.choices.pick((1, 4, 8, 16)), address_space=space, typed=e.typed)
    e.scope.append(entry.insert(slot, entry.first))
    return slot


def moved(e: Editor, pointer: Value) -> Value:
    """Another of its type that depends on it."""
    if e.choices.chance(0.2):
        return e.select(expressions.condition(e, pointer), pointer, e.value(pointer.type, pointer))
    index = e.value(I64) if e.choices.chance(0.3) else e.choices.pick((1, -1, 2, 4, 0, 3, 8))
    address = e.address(pointer, index, IntType(e.choices.pick((8, 8, 16, 32))))
    return e.pointing_at(address, cast(PointerType, pointer.type).pointee or I32)


def _place(e: Editor, type: Type) -> Value:
    pointers = [each for each in e.scope if isinstance(each.type, PointerType)]
    base = e.choices.pick(pointers) if pointers else e.value(e.pointer_to(I8))
    is_object = getattr(base, "opcode", "") != "getelementptr"
    if is_object and e.choices.chance(0.07):
        base = e.address(base, e.binary("and", e.value(I64), 3), e.choices.pick((I8, I16)))
    elif is_object and (offset := e.choices.pick(_OFFSETS)):
        base = e.address(base, offset)
    return e.pointing_at(base, type)


def any_type(e: Editor) -> Type:
    """Mostly one that is in use, so that values are forwarded."""
    known = [each.type for each in e.scope if is_number(each.type) and each.type is not I1]
    if known and e.choices.chance(0.6):
        return e.choices.pick(known)
    return e.pointer_to(I8) if e.choices.chance(0.1) else e.choices.pick(_TYPES)


def _alignment(e: Editor) -> int:
    return e.choices.pick((1, 1, 1, 1, 1, 2, 4))


def load(e: Editor, type: Type | None = None) -> Value:
    return load_from(e, _place(e, I8), type)


def load_from(e: Editor, pointer: Value, type: Type | None = None) -> Value:
    """With no type given, of any that is no aggregate."""
    read = type or any_type(e)
    value: Value = e.add(Load(read, e.pointing_at(pointer, read), align=_alignment(e)))
    while type is None and value.type.is_aggregate:
        value = e.add(ExtractValue(value, [e.choices.below(len(value.type.subtypes))]))
    return value


def store(e: Editor) -> None:
    type = any_type(e)
    value = e.operand(type)
    if is_number(type) and e.choices.chance(0.25):
        value = expressions.simple(e, value)
    e.add(Store(value, _place(e, type), align=_alignment(e)))


def _length(e: Editor) -> Value:
    if e.choices.chance(0.15):
        return e.binary("and", e.value(I64), 7)
    return ConstantInt(I64, e.choices.pick((1, 2, 3, 4, 4, 6, 8, 8, 8, 12, 16, 0)))


def _fill(e: Editor) -> None:
    byte = ConstantInt(I8, 0) if e.choices.chance(0.4) else e.operand(I8)
    e.intrinsic("memset", _place(e, I8), byte, _length(e), FALSE, result=VOID)


def _transfer(e: Editor) -> None:
    name = e.choices.pick(("memcpy", "memcpy", "memmove"))
    e.intrinsic(name, _place(e, I8), _place(e, I8), _length(e), FALSE, result=VOID)


def _copy(e: Editor) -> None:
    type = any_type(e)
    e.add(Store(load(e, type), _place(e, type), align=_alignment(e)))


_STATEMENTS: Final[Weighted[Callable[[Editor], object]]] = Weighted(
    [
        (10, store),
        (6, load),
        (3, _fill),
        (5, _transfer),
        (3, _copy),
        (2, lambda e: e.call(_place(e, I8))),
        (1, lambda e: e.call()),
    ]
)


def statement(e: Editor) -> None:
    e.choices.weighted(_STATEMENTS)(e)
