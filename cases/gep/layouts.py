"""Cases about a data layout string, and what all cases under a layout share."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import takewhile
from typing import Final, Self

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from llconform.cases.case import EVERY_LLVM, NEWEST_LLVM, Case
from llconform.cases.gep.types import (
    PLAIN_SCALARS,
    Array,
    Pointer,
    Structure,
    TypeData,
    as_type,
    nested,
    with_scalars,
)
from llconform.cases.shrinking import deletions, replaced
from llconform.cases.type_features import layout_features, type_features
from llconform.reference.ir.layout import DataLayout, DataLayoutError
from llconform.reference.ir.model.types import LAST_TYPED_POINTER_VERSION, Type

HUGE_BITS: Final = 1 << 31
# Simplest first: what follows the address space in a `p` specification.
_PLAIN_POINTERS: Final = ("32:32", "64:32", "64:64:128", "64:64:64:32", "8:8", "24:32")


def _parsed(text: str, version: int) -> DataLayout | None:
    try:
        return DataLayout.parse(text, version)
    except DataLayoutError:
        return None


def _simpler_layouts(text: str) -> Iterator[str]:
    """Some of these are not valid."""
    specifications = text.split("-") if text else []
    yield from map("-".join, deletions(specifications))
    for position, specification in enumerate(specifications):
        for simpler in _simpler_specifications(specification):
            yield "-".join(replaced(specifications, position, simpler))


def _simpler_specifications(specification: str) -> Iterator[str]:
    head, _, fields = specification.partition(":")
    if head.startswith("p"):
        for plain in _PLAIN_POINTERS:
            if plain == fields:
                return
            yield f"{head}:{plain}"
    if fields:
        yield specification.rpartition(":")[0]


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

    def reductions(self) -> Iterator[Self]:
        versions = self.llvm_versions()
        for simpler in self._candidates():
            others = simpler.llvm_versions()
            if others.start <= versions.start and versions.stop <= others.stop:
                yield simpler

    def _candidates(self) -> Iterator[Self]:
        return (replace(self, data_layout=text) for text in _simpler_layouts(self.data_layout))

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
        eras = self._eras()
        first = last = next(place for place, era in enumerate(eras) if self.llvm_version in era)
        meaning = self._meaning(self.llvm_version)
        while first > 0 and self._meaning(eras[first - 1][-1]) == meaning:
            first -= 1
        while last + 1 < len(eras) and self._meaning(eras[last + 1].start) == meaning:
            last += 1
        return range(eras[first].start, eras[last].stop)

    def _eras(self) -> list[range]:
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
        return frozenset(self._notable())

    def _notable(self) -> Iterator[str]:
        yield from layout_features(self.data_layout)
        for type in map(as_type, self.types()):
            yield from type_features(type)
            yield from ["huge-type"] * (self.layout.size_in_bits(type) >= HUGE_BITS)

    def _with_types(self, change: Callable[[TypeData], TypeData]) -> Self:
        raise NotImplementedError

    def _simpler_subjects(self) -> Iterator[Self]:
        """This case with something simpler in place of what it asks about."""
        raise NotImplementedError

    def _landmarks(self) -> Iterator[Self]:
        """This case with each of a few tiny subjects, in a fixed order.

        Small steps stall wherever the figures happen to line up, so that one defect would end at
        many cases. Leaping to the first landmark that fails brings those together.
        """
        return iter(())

    def _earlier_landmarks(self) -> Iterator[Self]:
        for landmark in takewhile(self.__ne__, self._landmarks()):
            for case in (replace(landmark, data_layout=""), landmark):
                if case.features() <= self.features():
                    yield case

    def _candidates(self) -> Iterator[Self]:
        yield from self._earlier_landmarks()
        for simpler in super()._candidates():
            if _parsed(simpler.data_layout, self.llvm_version):
                yield simpler
        if not any(self == landmark for landmark in self._landmarks()):
            yield from self._simpler_subjects()
        yield from self._in_address_space_zero()
        # A type that is awkward by default can often do the work of the whole layout.
        for scalar in PLAIN_SCALARS if self.data_layout else ():
            yield replace(self, data_layout="")._with_types(
                partial(with_scalars, change=partial(_first, scalar))
            )

    def _in_address_space_zero(self) -> Iterator[Self]:
        """With every pointer, and every specification for one, moved there."""
        moved = replace(self, data_layout=re.sub(r"\bp\d+", "p", self.data_layout))._moved_to_zero()
        if moved != self:
            yield moved

    def _moved_to_zero(self) -> Self:
        return self._with_types(partial(with_scalars, change=pointer_in_zero))

    def _eras(self) -> list[range]:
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


def _first(chosen: TypeData, _: TypeData) -> TypeData:
    return chosen


def pointer_in_zero(scalar: TypeData) -> TypeData:
    return Pointer() if isinstance(scalar, Pointer) else scalar
