"""Why a text could not be read, and where."""

from typing import Final, NamedTuple, Self

from llconform.reference.ir.model.values import NO_POSITION

SYNTAX: Final = "syntax"


class Location(NamedTuple):
    """Lines and columns count from 1, and columns count characters."""

    line: int
    column: int
    source_line: str

    @classmethod
    def of(cls, source: str, position: int) -> Self:
        position = max(position, 0)
        start = source.rfind("\n", 0, position) + 1
        end = source.find("\n", position)
        text = source[start:] if end < 0 else source[start:end]
        return cls(source.count("\n", 0, start) + 1, position - start + 1, text.removesuffix("\r"))


def encodable(message: str) -> str:
    """A name may have bytes that are not UTF-8. In a message they are written as escapes."""
    return message.encode(errors="surrogateescape").decode(errors="backslashreplace")


class ReadError(ValueError):
    """Without a `position`, the fault is put at the start of the statement being read.

    `rule` is the stable id of what was broken, like those of the verifier's rules.
    """

    def __init__(self, message: str, position: int = NO_POSITION, *, rule: str = SYNTAX) -> None:
        self.message = encodable(message)
        super().__init__(self.message)
        self.position = position
        self.rule = rule
        self.line, self.column, self.source_line = 1, 1, ""

    def locate(self, source: str, statement: int) -> None:
        if self.position == NO_POSITION:
            self.position = statement
        self.line, self.column, self.source_line = Location.of(source, self.position)

    def __str__(self) -> str:
        return f"{self.line}:{self.column}: {self.message}"


class InvalidError(ReadError):
    """LLVM rejects the text."""


class UnsupportedError(ReadError):
    """The text may be valid, but is past a limit or has something that is not modelled."""


def require(
    condition: object, message: str, position: int = NO_POSITION, *, rule: str = SYNTAX
) -> None:
    if not condition:
        raise InvalidError(message, position, rule=rule)
