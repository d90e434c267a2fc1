"""A pipeline of `opt -passes` as a row of passes, inside adaptors such as `function(...)`."""

import re
from collections.abc import Container
from itertools import count
from typing import Final

#: As in LLVM, a name ends at a comma or a parenthesis, even between `<` and `>`.
_PASS: Final = re.compile(r"(?<![^,(])[^,()]+(?![^,)])")
_EMPTY_ADAPTOR: Final = re.compile(r"[^,()]*\(,*\)")
_STRAY_COMMA: Final = re.compile(r"(?<![^,(]),|,+(?![^)])")


def passes_of(pipeline: str) -> list[str]:
    """Each pass with its parameters, in order. Adaptors are no passes."""
    return _PASS.findall(pipeline)


def bare_name(name: str) -> str:
    """`simplifycfg` for `simplifycfg<switch-to-lookup>`."""
    return name.partition("<")[0]


def keeping(pipeline: str, positions: Container[int]) -> str:
    """The pipeline with only the passes at these positions of `passes_of`, in their adaptors."""
    position = count()
    text = _PASS.sub(lambda found: found[0] if next(position) in positions else "", pipeline)
    emptied = 1
    while emptied:
        text, emptied = _EMPTY_ADAPTOR.subn("", text)
    return _STRAY_COMMA.sub("", text)


def renamed(pipeline: str, names: dict[str, str]) -> str:
    """Each pass that is a key, parameters included, is replaced."""
    return _PASS.sub(lambda found: names.get(found[0], found[0]), pipeline)
