"""Cases about a data layout string, and what all cases under a layout share."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Final, Self

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from llconform.cases.case import EVERY_LLVM, NEWEST_LLVM, Case
from llconform.cases.gep.types import (
    Array,
    Structure,
    TypeData,
    as_type,
    nested,
)
from llconform.cases.type_features import layout_features, type_features
from llconform.reference.ir.layout import DataLayout, DataLayoutError
from llconform.reference.ir.model.types import LAST_TYPED_POINTER_VERSION, Type

HUGE_BITS: Final = 1 << 31


def _parsed(text: str, version: int) -> DataLayout | None:
    try:
        return DataLayout.parse(text, version)
    except DataLayoutError:
        return None


class LayoutCase(Case, frozen=True, kw_only=True):
    """A data layout string, valid or not."""

    #: The version of LLVM whose rules apply. The case goes to every version that agrees with it.
    llvm_version: int = NEWEST_LLVM
    data_layout: str = ""

    @cached_property
    def is_valid(self) -> bool:
        return _parsed(self.data_layout, self.llvm_version) is not None

    def size(self) -> int:
        return self.data_layout.count("-") + 1

    def show(self) -> str:
        return self.ir()

    def ir(self) -> str:
        return f'target datalayout = "{self.data_layout}"\n'

    def features(self) -> frozenset[str]:
        return frozenset(layout_features(self.data_layout))

    def llvm_versions(self) -> range:
        return self._agreeing_versions

    def meant_for(self, version: int) -> Self:
        """This case under the rules of a version, in one form for all versions that agree."""
        case = self._under(version)
        return case._under(case.llvm_versions()[-1])

    def _under(self, version: int) -> Self:
        version = min(version, NEWEST_LLVM)
        return self if version == self.llvm_version else replace(self, llvm_version=version)

    @cached_property
    def _agreeing_versions(self) -> range:
        ranges = self._version_ranges()
        first = last = next(place for place, each in enumerate(ranges) if self.llvm_version in each)
        meaning = self._meaning(self.llvm_version)
        while first > 0 and self._meaning(ranges[first - 1][-1]) == meaning:
            first -= 1
        while last + 1 < len(ranges) and self._meaning(ranges[last + 1].start) == meaning:
            last += 1
        return range(ranges[first].start, ranges[last].stop)

    def _version_ranges(self) -> list[range]:
        """Consecutive runs of versions, within each of which `_meaning` cannot change."""
        return _between(EVERY_LLVM.start, 14, 16, 18, 20, 22, EVERY_LLVM.stop)

    def _meaning(self, version: int) -> object:
        return _parsed(self.data_layout, version) is not None


def _between(*bounds: int) -> list[range]:
    return list(map(range, bounds, bounds[1:]))


class Validity(Struct, frozen=True):
    valid: bool
    #: Optional: the library's own message, if it rejects the string.
    error: str | UnsetType = UNSET


class TypedCase(LayoutCase, frozen=True, kw_only=True):
    """Something about types under a valid layout."""

    @cached_property
    def layout(self) -> DataLayout:
        return DataLayout.parse(self.data_layout, self.llvm_version)

    def types(self) -> Iterable[TypeData]:
        """The types that are laid out."""
        raise NotImplementedError

    def size(self) -> int:
        return sum(1 for type in self.types() for _ in nested(type))

    def features(self) -> frozenset[str]:
        return self._features

    @cached_property
    def _features(self) -> frozenset[str]:
        return frozenset(self._all_features())

    def _all_features(self) -> Iterator[str]:
        yield from layout_features(self.data_layout)
        for type in map(as_type, self.types()):
            yield from type_features(type)
            yield from ["huge-type"] * (self.layout.size_in_bits(type) >= HUGE_BITS)

    def _version_ranges(self) -> list[range]:
        # No case spans the change to opaque pointers, so that its `ir` suits all its versions.
        if self.typed_pointers:
            return _between(EVERY_LLVM.start, 14, LAST_TYPED_POINTER_VERSION + 1)
        return _between(LAST_TYPED_POINTER_VERSION + 1, 22, EVERY_LLVM.stop)

    def _meaning(self, version: int) -> object:
        layout = _parsed(self.data_layout, version)
        return layout and [
            (layout.abi_alignment(type), layout.preferred_alignment(type)) for type in self._leaves
        ]

    @cached_property
    def _leaves(self) -> list[Type]:
        """The types from which the layout of every array and struct here follows."""
        parts = dict.fromkeys(part for type in self.types() for part in nested(type))
        return [as_type(part) for part in parts if not isinstance(part, (Array, Structure))]

    @property
    def typed_pointers(self) -> bool:
        return self.llvm_version <= LAST_TYPED_POINTER_VERSION

    def _module(self, *lines: str) -> str:
        return "\n".join([f'target datalayout = "{self.data_layout}"', "", *lines, ""])
