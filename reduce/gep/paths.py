"""Simpler indices of a getelementptr, together with the type that they lead into."""

from collections.abc import Iterator
from typing import Final

from msgspec.structs import replace

from llconform.cases.gep.paths import Index, Path, constant_index
from llconform.cases.gep.types import Array, Int, Structure, TypeData, Vector, as_type, children
from llconform.cases.shrinking import deletions, replaced
from llconform.reduce.gep.types import CANONICAL_TYPES, simpler_types
from llconform.reference.ir.layout import offsets
from llconform.reference.ir.model.types import IntType

_PLAIN_INDEX_WIDTHS: Final = (64, 32, 8, 128)


def canonical_paths(index_bits: int) -> Iterator[Path]:
    """One step over a plain type, forwards, backwards, or far enough to wrap."""
    for number in (1, -1, (1 << index_bits - 1) - 1):
        for type in CANONICAL_TYPES if number == 1 else (Int(8), Int(16), Int(32)):
            yield type, (constant_index(index_bits, number),)


def simpler_paths(path: Path, index_bits: int) -> Iterator[Path]:
    """Many of these are ill typed. The caller keeps those that suit it."""
    source, indices = path
    if not indices:
        yield source, (constant_index(index_bits, 0),)
    for length in range(1, len(indices)):
        yield source, indices[:length]
    for child in children(source) if len(indices) > 1 else ():
        yield child, indices[:1] + indices[2:]
        yield child, indices[1:]
    for child in children(source) if indices else ():
        yield child, (constant_index(index_bits, 1),)
    for simpler, rest in _with_fewer_fields(source, indices[1:]):
        yield simpler, (indices[0], *rest)
    for simpler in simpler_types(source):
        yield simpler, indices
    for position, index in enumerate(indices):
        for simpler_index in _simpler_indices(index, index_bits):
            yield source, replaced(indices, position, simpler_index)


def _with_fewer_fields(type: TypeData, indices: tuple[Index, ...]) -> Iterator[Path]:
    """Without some of the fields that come before a chosen one, whose number follows it."""
    if not indices:
        return
    index, rest = indices[0], indices[1:]
    if isinstance(type, (Array, Vector)):
        for element, simpler in _with_fewer_fields(type.element, rest):
            yield replace(type, element=element), (index, *simpler)
    elif isinstance(type, Structure) and 0 <= index.number < len(type.elements):
        for before in deletions(type.elements[: index.number]):
            fewer = replace(type, elements=before + type.elements[index.number :])
            yield fewer, (replace(index, value=index.value and str(len(before))), *rest)
        for element, simpler in _with_fewer_fields(type.elements[index.number], rest):
            elements = replaced(type.elements, index.number, element)
            yield replace(type, elements=elements), (index, *simpler)


def _simpler_indices(index: Index, index_bits: int) -> Iterator[Index]:
    if isinstance(index.value, tuple):
        yield from (replace(index, value=lane) for lane in index.value)
        return
    if isinstance(index.type, Vector):
        yield replace(index, type=index.type.element)
        if (plain := Index(replace(index.type, element=Int(index_bits)), "0")) != index:
            yield plain
        if index.type.scalable:
            for count in (index.type.count, index.type.count + 1):
                yield replace(index, type=Vector(count, index.type.element))
    if index.value is None:
        yield from [replace(index, value="0")] * isinstance(as_type(index.type).scalar, IntType)
        return
    for number in _simpler_numbers(index.number):
        if offsets.signed(number, index.bits) == number:
            yield replace(index, value=str(number))
    if isinstance(index.type, Int):
        for bits in (index_bits, *_PLAIN_INDEX_WIDTHS):
            if bits == index.bits:
                break
            yield constant_index(bits, index.number)


def _simpler_numbers(number: int) -> list[int]:
    """Those of less magnitude, or as much and positive."""
    size = abs(number)
    top = 1 << size.bit_length() >> 1
    magnitudes = sorted({0, 1, 2, 1 << 7, 1 << 31, 1 << 32, top >> 8, top >> 1, top, size})
    candidates = [each for each in magnitudes if each <= size]
    candidates += [-each for each in candidates if each and number < 0]
    return [each for each in candidates if each != number]
