"""A module to build, and the text that a builder answers with."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Self

from msgspec import Struct

from llconform.cases.build import data
from llconform.cases.build.features import interface_features
from llconform.cases.build.from_model import describe
from llconform.cases.build.to_model import assemble
from llconform.cases.case import EVERY_LLVM, NEWEST_LLVM, Case
from llconform.cases.ir_text import IRText
from llconform.reference.ir.model import Module


class BuildCase(Case, frozen=True, kw_only=True):
    """A valid module as plain data."""

    #: The major version of LLVM that must be able to read the answer.
    llvm_version: int
    module: data.Module

    @classmethod
    def of(cls, module: Module, version: int) -> Self:
        """Raises `Indescribable`."""
        return cls(llvm_version=version, module=describe(module))

    @cached_property
    def as_text(self) -> IRText:
        return IRText.of(assemble(self.module, self.llvm_version), self.llvm_version)

    def assembled(self) -> Module:
        """A copy, which the caller may change."""
        return self.as_text.module()

    @cached_property
    def interface_features(self) -> frozenset[str]:
        return frozenset(interface_features(self.as_text.shared_module, self.llvm_version))

    def features(self) -> frozenset[str]:
        return self.as_text.features() | self.interface_features

    def llvm_versions(self) -> range:
        version = self.llvm_version
        return range(version, EVERY_LLVM.stop if version == NEWEST_LLVM else version + 1)

    def size(self) -> int:
        return self.as_text.size()

    def show(self) -> str:
        return self.as_text.text

    def ir(self) -> str:
        return self.as_text.text

    def census(self) -> Iterable[str]:
        return self.as_text.census()

    def drawing(self) -> Mapping[str, Sequence[str]] | None:
        return self.as_text.drawing()


class Built(Struct, frozen=True):
    #: The module in LLVM's textual IR, in any layout.
    text: str
