"""The `text` suite's vocabulary: reading IR text, and printing it back."""

from functools import cached_property
from typing import Self

from msgspec import Struct

from llconform.cases.case import EVERY_LLVM, NEWEST_LLVM, OLDEST_LLVM, Operation, Vocabulary
from llconform.cases.ir_text import FEATURES, IRText, outline
from llconform.cases.text.flaws import FLAWS, Flaw
from llconform.cases.text.spellings import SPELLINGS, respelled
from llconform.reference.ir.model import Module
from llconform.reference.ir.printer import print_module


class Source(IRText, frozen=True, kw_only=True, omit_defaults=True):
    """The contents of a `.ll` file. An implementation needs only `text`."""

    #: How the text departs from LLVM's own way of writing this module.
    spellings: tuple[str, ...] = ()
    #: The syntax error that was put in, if any.
    flaw: Flaw | None = None

    def holding(self, module: Module) -> Self:
        """A case that passes needs no more than this of its module, which is costly to keep."""
        vars(self)["opcodes"] = outline.opcodes(module)
        return self

    @classmethod
    def spelled(cls, printed: str, version: int, spellings: tuple[str, ...]) -> Self:
        text, effective = respelled(printed, spellings)
        return cls(text=text, llvm_version=version, spellings=effective)

    @cached_property
    def readable_module(self) -> Module | None:
        if self.flaw:
            return IRText(text=self.printed(), llvm_version=self.llvm_version).readable_module
        return super().readable_module

    @cached_property
    def _printed(self) -> str:
        if self.flaw:
            return self.flaw.repaired(self.text)
        return (
            print_module(self.shared_module, self.llvm_version)
            if self.spellings
            else super().printed()
        )

    def printed(self) -> str:
        return self._printed

    def llvm_versions(self) -> range:
        """Text for the newest known version is also the best there is for later ones."""
        versions = super().llvm_versions()
        return range(versions.start, EVERY_LLVM.stop) if NEWEST_LLVM in versions else versions

    def features(self) -> frozenset[str]:
        if self.flaw:
            return super().features() | {self.flaw.name}
        return super().features().union(self.spellings)

    def census(self) -> list[str]:
        departures = [self.flaw.name] if self.flaw else self.spellings
        # Shapes would add a tenth to the cost of a case, and matter little to a reader of text.
        return [*set(self.opcodes), *departures]


class Reprinted(Struct, frozen=True, omit_defaults=True):
    """Either the module as `text`, or the `error` for which it was rejected, in any words."""

    text: str | None = None
    error: str | None = None


class Parsed(Struct, frozen=True, omit_defaults=True):
    """Whether the text is free of syntax errors. `error` is optional, and in any words."""

    accepted: bool
    error: str | None = None


_EXAMPLE = Source(
    text="\ndefine i32 @f(i32 %0) {\n  ret i32 %0\n}\n",
    llvm_version=OLDEST_LLVM,
    last_llvm_version=NEWEST_LLVM,
)
REPRINT = Operation(
    "text.reprint", "Read a module, and print it back.", Source, Reprinted, _EXAMPLE
)
PARSE = Operation("text.parse", "Say whether a text has a syntax error.", Source, Parsed, _EXAMPLE)

VOCABULARY = Vocabulary(
    "text",
    "Read IR text, and print it back.",
    (REPRINT, PARSE),
    features={name: row.meaning for name, row in (FEATURES | SPELLINGS).items()},
)

__all__ = ["FLAWS", "PARSE", "REPRINT", "SPELLINGS", "VOCABULARY", "Parsed", "Reprinted", "Source"]
