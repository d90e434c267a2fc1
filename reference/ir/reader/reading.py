"""The state of one reading of one text."""

from typing import Any

from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model.module import Module
from llconform.reference.ir.model.types import PointerType, Type
from llconform.reference.ir.model.values import NO_POSITION
from llconform.reference.ir.model.versions import Versions
from llconform.reference.ir.reader.errors import InvalidError
from llconform.reference.ir.reader.limits import MAX_IMPLIED_WORDS, ORDINARY_WORDS, refuse_past
from llconform.reference.ir.reader.scopes.attributes import AttributeScope
from llconform.reference.ir.reader.scopes.functions import FunctionScope
from llconform.reference.ir.reader.scopes.globals import GlobalScope
from llconform.reference.ir.reader.scopes.metadata import MetadataScope
from llconform.reference.ir.reader.scopes.types import TypeScope
from llconform.reference.ir.reader.tokens import Token


class Reading:
    """`lookahead` is the token after the rule that is being built. `statement` is where the
    current instruction or top-level entity starts.
    """

    def __init__(self, version: int, name: str) -> None:
        self.version = version
        self.module = Module(name)
        self.layout = DataLayout.parse("", version)
        self.layout_position = NO_POSITION
        self.lookahead: Token[Any] = Token("END", "", 0)
        self.statement = 0
        self.assembly: list[str] = []
        self._implied_words = 0
        self.types = TypeScope(version)
        self.globals = GlobalScope(self.module, version)
        self.metadata = MetadataScope(self.module)
        self.attributes = AttributeScope(version)
        self.function: FunctionScope | None = None

    @property
    def typed_pointers(self) -> bool:
        return self.module.has_typed_pointers(self.version)

    def require_version(self, versions: Versions, what: str, position: int = NO_POSITION) -> None:
        if self.version < versions.first:
            raise InvalidError(f"{what} needs LLVM {versions.first} or later", position)
        if self.version > versions.last:
            gone = f"was removed in LLVM {versions.last + 1}" if versions.last else "does not exist"
            raise InvalidError(f"{what} {gone}", position)

    def imply(self, words: int) -> None:
        """Account for a constant that takes much more memory than text."""
        if words > ORDINARY_WORDS:
            self._implied_words += words
            refuse_past(MAX_IMPLIED_WORDS, self._implied_words, "lanes or words in huge constants")

    def pointer_to(self, pointee: Type, address_space: int) -> PointerType:
        return PointerType(address_space, pointee if self.typed_pointers else None)
