"""What the lexer gives the parser, and the parser its actions."""

from collections.abc import Mapping
from typing import Generic, TypeAlias, TypeVar

from msgspec import Struct

T = TypeVar("T")


class Token(Struct, Generic[T], gc=False):
    """`type` is a terminal of the grammar, and `value` what the spelling stands for."""

    type: str
    value: T
    position: int


Word: TypeAlias = Token[str]
Number: TypeAlias = Token[int]
#: Its value is a name, or the number of something unnamed.
Name: TypeAlias = Token[str | int]
#: Terminals and values, by spelling.
Keywords: TypeAlias = Mapping[str, tuple[str, object]]
