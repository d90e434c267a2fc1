"""What the `fold` suite's cases share. Each holds several inputs, and gets a result for each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Self, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from llconform.cases.case import Case, effect_name
from llconform.cases.fold.features import INCIDENTAL_FEATURES, WIDTH_FEATURES, features_of_layout
from llconform.cases.fold.text import Writer
from llconform.cases.fold.values import Value
from llconform.cases.gep.types import Int, TypeData, Vector, nested
from llconform.reference.ir.execution import Verdict
from llconform.reference.ir.folder.evaluation import Literal, Meaning, meaning_text


class Printed(Struct, frozen=True):
    """A result with a global or an expression in it, as IR text without its leading type."""

    ir: str


#: None if the input was not folded.
Result: TypeAlias = Value | Printed | None


class Folded(Struct, frozen=True):
    """A result for each input, in order."""

    results: list[Result]


class FoldCase(Case, frozen=True, kw_only=True, omit_defaults=True):
    #: The versions whose rules apply. They all fold it alike.
    llvm_version: int
    last_llvm_version: int | None = None
    data_layout: str = ""

    def count(self) -> int:
        """How many inputs it has."""
        raise NotImplementedError

    def keeping(self, indices: Iterable[int]) -> Self:
        """With just these inputs."""
        raise NotImplementedError

    def result_type(self, index: int) -> TypeData:
        raise NotImplementedError

    def instructions(self) -> Sequence[str]:
        """The text of one for each input."""
        raise NotImplementedError

    def declarations(self) -> Iterable[str]:
        raise NotImplementedError

    def types(self) -> Iterable[TypeData]:
        raise NotImplementedError

    def shared_features(self) -> Iterable[str]:
        return features_of_layout(self.data_layout)

    def input_features(self, index: int) -> Iterable[str]:
        raise NotImplementedError

    def fold(self) -> list[Literal | None]:
        """LLVM's results, by the reference's folder. None where that declines."""
        raise NotImplementedError

    def judge(self, index: int, result: Literal | Printed) -> Verdict:
        """Whether the result refines the input's meaning. Raises ValueError if it is malformed."""
        raise NotImplementedError

    def meaning(self, index: int) -> Meaning:
        """What the interpreter gives."""
        raise NotImplementedError

    def meaning_text(self, index: int) -> str:
        return meaning_text(self.meaning(index))

    @cached_property
    def folded(self) -> list[Literal | None]:
        return self.fold()

    @cached_property
    def writer(self) -> Writer:
        return Writer(self.llvm_version)

    def parts(self) -> list[Self]:
        return [self.keeping([index]) for index in range(self.count())] if self.count() > 1 else []

    def size(self) -> int:
        return self.count()

    def llvm_versions(self) -> range:
        return range(self.llvm_version, (self.last_llvm_version or self.llvm_version) + 1)

    def features(self) -> frozenset[str]:
        return self._features

    @cached_property
    def _features(self) -> frozenset[str]:
        each = map(self.input_features, range(self.count()))
        return frozenset(self.shared_features()).union(*each)

    def pattern(self) -> frozenset[str]:
        found = self._features - INCIDENTAL_FEATURES - {self.subject()}
        return found - WIDTH_FEATURES if "straddling-lanes" in found else found

    def is_alike_in(self, version: int) -> bool:
        """Whether that version writes, defines and folds it as its own does."""
        other = replace(self, llvm_version=version)
        if not other.is_expressible() or (other.ir(), other.folded) != (self.ir(), self.folded):
            return False
        return all(other.meaning_text(n) == self.meaning_text(n) for n in range(self.count()))

    def is_expressible(self) -> bool:
        """Whether its version has all its opcodes and flags."""
        raise NotImplementedError

    def census(self) -> Iterable[str]:
        return set(self.shared_features())

    def effects(self, answer: object) -> Iterable[str]:
        results = answer.results if isinstance(answer, Folded) else []
        subject, declined = self.subject() or "", results.count(None)
        return [
            *[effect_name(subject, "folded")] * (len(results) - declined),
            *[effect_name(subject, "declined")] * declined,
        ]

    def extents(self) -> Mapping[str, int]:
        parts = [part for type in self.types() for part in nested(type)]
        return {
            "bits": max((each.bits for each in parts if isinstance(each, Int)), default=0),
            "lanes": max((each.count for each in parts if isinstance(each, Vector)), default=0),
        }

    def header(self) -> Iterator[str]:
        if self.data_layout:
            yield f'target datalayout = "{self.data_layout}"'
        yield from self.declarations()

    def ir(self) -> str:
        lines = list(self.header())
        for index, text in enumerate(self.instructions()):
            type = str(self.writer.type(self.result_type(index)))
            lines.append(f"define {type} @f{index}() {{\n  %r = {text}\n  ret {type} %r\n}}")
        return "\n".join([*lines, ""])

    def show(self) -> str:
        return "\n".join([*self.header(), *self.instructions()])
