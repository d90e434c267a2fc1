"""Simpler types."""

from collections import Counter
from collections.abc import Iterator
from typing import Final

from msgspec.structs import replace

from llconform.cases.gep.types import (
    Array,
    Float,
    Int,
    Pointer,
    Structure,
    TypeData,
    Vector,
    children,
)
from llconform.cases.shrinking import deletions, replaced

#: Simplest first. Between them they have every kind of padding and alignment.
PLAIN_SCALARS: Final[tuple[TypeData, ...]] = (
    *(Int(bits) for bits in (8, 16, 32, 64, 1, 24, 128)),
    *(Pointer(), Float("float"), Float("double"), Float("x86_fp80")),
)
CANONICAL_TYPES: Final[tuple[TypeData, ...]] = (
    *PLAIN_SCALARS,
    Int(129),
    *(Vector(2, Int(8)), Vector(3, Int(8)), Vector(16, Int(1)), Vector(2, Int(24))),
    *(Structure((Int(8), Int(32)), packed) for packed in (False, True)),
    *(Structure(()), Array(0, Int(32)), Array(1 << 29, Int(8)), Array(1 << 32, Int(8))),
)


def simpler_types(data: TypeData) -> Iterator[TypeData]:
    for scalar in PLAIN_SCALARS:
        if scalar == data:
            return
        yield scalar
    yield from children(data)
    if isinstance(data, Vector):
        yield Array(data.count, data.element)
        if data.scalable:
            yield replace(data, scalable=False)
    if isinstance(data, (Array, Vector)):
        counts = sorted({1, 2, 3, 4, data.count // 2} - {0})
        yield from (replace(data, count=count) for count in counts if count < (data.count or 2))
        yield from (replace(data, element=element) for element in simpler_types(data.element))
    if isinstance(data, Structure):
        yield from _simpler_structs(data)


def _simpler_structs(data: Structure) -> Iterator[Structure]:
    if data.packed:
        yield replace(data, packed=False)
    for repeated in (element for element, times in Counter(data.elements).items() if times > 1):
        for simpler in simpler_types(repeated):
            elements = tuple(simpler if each == repeated else each for each in data.elements)
            yield replace(data, elements=elements)
    yield from (replace(data, elements=rest) for rest in deletions(data.elements) if rest)
    for position, element in enumerate(data.elements):
        for simpler in simpler_types(element):
            yield replace(data, elements=replaced(data.elements, position, simpler))
