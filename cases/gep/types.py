"""Types as plain data."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Final, Literal, TypeAlias, cast

from msgspec import Struct
from msgspec.structs import replace

from llconform.reference.ir.model import types as model

FloatName: TypeAlias = Literal[
    "half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128"
]


class _Data(Struct, frozen=True, tag_field="kind", tag=str.lower, cache_hash=True):
    pass


class Int(_Data, frozen=True):
    bits: int


class Float(_Data, frozen=True):
    name: FloatName


class Pointer(_Data, frozen=True):
    address_space: int = 0


class Array(_Data, frozen=True):
    count: int
    element: "TypeData"


class Vector(_Data, frozen=True):
    count: int
    element: "TypeData"
    scalable: bool = False


class Structure(_Data, frozen=True, tag="struct"):
    elements: "tuple[TypeData, ...]"
    packed: bool = False


TypeData: TypeAlias = Int | Float | Pointer | Array | Vector | Structure

_FLOATS: Final = {type.name: type for type in model.FLOAT_TYPES}


@lru_cache(maxsize=1024)
def as_type(data: TypeData, typed_pointers: bool = False) -> model.Type:
    """The reference's type. A typed pointer points to `i8`."""
    match data:
        case Int(bits):
            return model.IntType(bits)
        case Float(name):
            return _FLOATS[name]
        case Pointer(address_space):
            return model.PointerType(address_space, model.I8 if typed_pointers else None)
        case Array(count, element):
            return model.ArrayType(as_type(element, typed_pointers), count)
        case Vector(count, element, scalable):
            return model.VectorType(as_type(element, typed_pointers), count, scalable)
        case Structure(elements, packed):
            return model.StructType([as_type(each, typed_pointers) for each in elements], packed)


def as_data(type: model.Type) -> TypeData:
    match type:
        case model.IntType(bits):
            return Int(bits)
        case model.FloatType(name):
            return Float(cast(FloatName, name))
        case model.PointerType(address_space):
            return Pointer(address_space)
        case model.ArrayType(element, count):
            return Array(count, as_data(element))
        case model.VectorType(element, count, scalable):
            return Vector(count, as_data(element), scalable)
        case model.StructType(elements, packed):
            return Structure(tuple(map(as_data, elements)), packed)
    raise ValueError(f"{type} has no plain form")


def children(data: TypeData) -> tuple[TypeData, ...]:
    if isinstance(data, (Array, Vector)):
        return (data.element,)
    return data.elements if isinstance(data, Structure) else ()


def nested(data: TypeData) -> Iterator[TypeData]:
    """A type and all that it is made of."""
    yield data
    for child in children(data):
        yield from nested(child)


def with_scalars(data: TypeData, change: Callable[[TypeData], TypeData]) -> TypeData:
    """The same type with `change` applied to each integer, float and pointer in it."""
    if isinstance(data, (Array, Vector)):
        return replace(data, element=with_scalars(data.element, change))
    if isinstance(data, Structure):
        return replace(data, elements=tuple(with_scalars(each, change) for each in data.elements))
    return change(data)
