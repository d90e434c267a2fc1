"""Cases about getelementptr's flags: a chain of instructions, to be folded into one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Final, Literal, TypeAlias

from msgspec import Struct

from llconform.cases.gep.addresses import Offset, OffsetCase, index_text, wraps
from llconform.cases.gep.layouts import TypedCase
from llconform.cases.gep.paths import Index
from llconform.cases.gep.types import Pointer, TypeData, as_type
from llconform.reference.ir.layout import offsets

Flag: TypeAlias = Literal["inbounds", "nusw", "nuw"]
FLAGS: Final[tuple[Flag, ...]] = ("inbounds", "nusw", "nuw")
FIRST_WITH_ALL_FLAGS: Final = 19


def no_wrap(flags: Sequence[Flag]) -> offsets.NoWrap:
    return offsets.NoWrap(*(flag in flags for flag in FLAGS))


class Step(Struct, frozen=True):
    """One getelementptr of a chain. Its indices are constants and not vectors."""

    flags: tuple[Flag, ...]
    source: TypeData
    indices: tuple[Index, ...]


class ChainCase(TypedCase, frozen=True, kw_only=True):
    """Well-typed getelementptrs, each from the result of the last, starting at any pointer."""

    pointer: Pointer = Pointer()
    steps: tuple[Step, ...]

    @cached_property
    def step_cases(self) -> list[OffsetCase]:
        """Each step as a case of its own, without its flags."""
        return [
            OffsetCase(
                llvm_version=self.llvm_version,
                data_layout=self.data_layout,
                source=step.source,
                pointer=self.pointer,
                indices=step.indices,
            )
            for step in self.steps
        ]

    @property
    def index_bits(self) -> int:
        return self.layout.index_bits(self.pointer.address_space)

    def types(self) -> Iterable[TypeData]:
        return [step.source for step in self.steps]

    def extents(self) -> Mapping[str, int]:
        return {
            "index-bits": max(step_case.extents()["index-bits"] for step_case in self.step_cases)
        }

    @property
    def terms(self) -> list[offsets.Term]:
        return [term for step_case in self.step_cases for term in step_case.terms]

    @property
    def flagged_terms(self) -> list[tuple[list[offsets.Term], offsets.NoWrap]]:
        return [
            (step_case.terms, no_wrap(step.flags))
            for step_case, step in zip(self.step_cases, self.steps, strict=True)
        ]

    def _all_features(self) -> Iterator[str]:
        for step_case, step in zip(self.step_cases, self.steps, strict=True):
            yield from step_case.features()
            yield from step.flags
        yield from ["wrap-around"] * wraps(self.terms, self.index_bits)
        yield from ["chain"] * (len(self.steps) > 1)

    def llvm_versions(self) -> range:
        versions = super().llvm_versions()
        return range(max(versions.start, FIRST_WITH_ALL_FLAGS), versions.stop)

    def ir(self) -> str:
        pointer = as_type(self.pointer)
        lines = [
            f"  %p{place + 1} = {' '.join(['getelementptr', *step.flags])} {as_type(step.source)}, "
            + ", ".join([f"{pointer} %p{place}", *(index_text(each, "") for each in step.indices)])
            for place, step in enumerate(self.steps)
        ]
        return self._module(
            f"define {pointer} @f({pointer} %p0) {{",
            *lines,
            f"  ret {pointer} %p{len(lines)}",
            "}",
        )


class Folded(Offset, frozen=True):
    """The one `getelementptr i8` that can replace a chain."""

    flags: tuple[Flag, ...]
