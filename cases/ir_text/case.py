"""The base of every case that is a module. Text is its encoding."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from llconform.cases.case import NEWEST_LLVM, Case
from llconform.cases.cfg.shapes import Shape
from llconform.cases.ir_text import outline
from llconform.cases.ir_text.features import notable_features
from llconform.reference.ir.model import Module
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.reader import ReadError, read_module


class IRText(Case, frozen=True, kw_only=True, omit_defaults=True):
    """A module in LLVM's textual IR."""

    text: str
    #: The major version of LLVM whose syntax the text is in.
    llvm_version: int
    #: Set if the case is also meant for later versions, up to this one.
    last_llvm_version: int | None = None
    #: The file that the module was taken from. Empty if it was generated.
    origin: str = ""

    @classmethod
    def of(cls, module: Module, version: int = NEWEST_LLVM, **fields: Any) -> Self:
        """The case takes the module over: nobody may change it afterwards."""
        case = cls(text=print_module(module, version), llvm_version=version, **fields)
        return case.holding(module)

    def holding(self, module: Module) -> Self:
        """Spare the reading, for a case whose text is that of `module`."""
        vars(self)["shared_module"] = module
        return self

    @cached_property
    def shared_module(self) -> Module:
        """Read at most once. Nobody may change it. Raises `ReadError`."""
        return read_module(self.text, self.llvm_version)

    def module(self) -> Module:
        """A copy, which the caller may change. Raises `ReadError`."""
        return self.shared_module.clone()

    @property
    def entries(self) -> tuple[str, ...]:
        """The names of the functions that are run or asked about."""
        return ()

    @cached_property
    def readable_module(self) -> Module | None:
        """The `shared_module`, or None for a text that is too broken to give one."""
        try:
            return self.shared_module
        except ReadError:
            return None

    def printed(self) -> str:
        """The text in LLVM's own layout, as generated text is already."""
        module = self.readable_module if self.origin else None
        return print_module(module, self.llvm_version) if module else self.text

    @cached_property
    def opcodes(self) -> list[str]:
        return outline.opcodes(self.readable_module or self.text)

    @cached_property
    def shapes(self) -> set[Shape]:
        return outline.shapes(self.readable_module or self.text)

    @cached_property
    def _notable_features(self) -> frozenset[str]:
        return notable_features(self.printed(), self.shapes)

    def size(self) -> int:
        return len(self.opcodes)

    def show(self) -> str:
        return self.text

    def ir(self) -> str:
        return self.text

    def features(self) -> frozenset[str]:
        return self._notable_features

    def census(self) -> Iterable[str]:
        return {*self.opcodes, *(f"shape:{shape}" for shape in self.shapes)}

    def llvm_versions(self) -> range:
        return range(self.llvm_version, (self.last_llvm_version or self.llvm_version) + 1)

    def drawing(self) -> Mapping[str, Sequence[str]] | None:
        functions = self.readable_module.functions if self.readable_module else ()
        largest = max(map(outline.drawing, functions), key=len, default={})
        return largest if len(largest) > 1 else None
