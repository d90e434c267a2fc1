"""The indices of a getelementptr, and the path that they take through a type."""

from collections.abc import Iterator, Sequence
from typing import Final, TypeAlias

from msgspec import Struct

from llconform.cases.gep.types import (
    Array,
    Int,
    Structure,
    TypeData,
    Vector,
    as_type,
    children,
)
from llconform.reference.ir.layout import DataLayout, offsets

PATH_FEATURES: Final = {
    "negative-index": "an index below zero",
    "narrow-index": "an index with fewer bits than the pointer's index width",
    "wide-index": "an index with more bits than the pointer's index width",
    "wrap-around": "an offset that does not fit the index width",
    "lane-index": "an index into a vector",
    "padded-lane": "an index into a vector whose element would be padded in an array",
    "variable-index": "an index that is not a constant",
    "vector-index": "an index that is a vector",
}


class Index(Struct, frozen=True):
    type: TypeData
    #: Signed and in decimal, or null if it is not a constant. A vector has one number for all its
    #: lanes, or a list if they differ.
    value: str | tuple[str, ...] | None

    @property
    def number(self) -> int:
        """In the first lane."""
        return int(self.value[0] if isinstance(self.value, tuple) else self.value or 0)

    @property
    def bits(self) -> int:
        return as_type(self.type).scalar.primitive_bits


Path: TypeAlias = tuple[TypeData, tuple[Index, ...]]


def constant_index(bits: int, number: int) -> Index:
    return Index(Int(bits), str(offsets.signed(number, bits)))


def containers(source: TypeData, indices: Sequence[Index]) -> Iterator[tuple[TypeData, Index]]:
    """Each index with the type that it picks an element of, for as long as there is one."""
    current: TypeData = Array(0, source)
    for index in indices:
        yield current, index
        position = index.number if isinstance(current, Structure) else 0
        if not 0 <= position < len(children(current)):
            return
        current = children(current)[position]


def index_fault(container: TypeData, index: Index) -> str | None:
    """Why an integer index does not pick an element of `container`, if it does not."""
    if not isinstance(container, Structure):
        return None if children(container) else "index-into-scalar"
    if not isinstance(index.value, str) or as_type(index.type).is_scalable:
        return "field-not-constant"
    if index.bits != 32:
        return "field-not-i32"
    return None if 0 <= index.number < len(container.elements) else "field-out-of-range"


def is_addressable(layout: DataLayout, container: TypeData) -> bool:
    """Whether each element starts at a byte, as the lanes of `<16 x i1>` do not."""
    return (
        not isinstance(container, Vector)
        or layout.size_in_bits(as_type(container.element)) % 8 == 0
    )


def path_terms(layout: DataLayout, path: Path) -> list[offsets.Term]:
    source, indices = path
    constants = [offsets.Index(index.number, index.bits) for index in indices]
    return list(offsets.terms(layout, as_type(source), constants))


def path_features(layout: DataLayout, index_bits: int, path: Path) -> Iterator[str]:
    """All but `wrap-around`, which only a well-typed path of constants can have."""
    for container, index in containers(*path):
        yield from ["variable-index"] * (index.value is None)
        yield from ["vector-index"] * isinstance(index.type, Vector)
        yield from ["uneven-lanes"] * isinstance(index.value, tuple)
        yield from ["negative-index"] * (index.number < 0)
        if not isinstance(container, Structure) and 0 < index.bits != index_bits:
            yield "narrow-index" if index.bits < index_bits else "wide-index"
        if isinstance(container, Vector):
            yield "lane-index"
            lane = as_type(container.element)
            yield from ["padded-lane"] * (layout.alloc_size(lane) != layout.store_size(lane))
