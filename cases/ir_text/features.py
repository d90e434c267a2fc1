"""What is notable in a text that LLVM's printer laid out, whether or not it is valid."""

import re
from collections.abc import Iterable
from typing import Final

from llconform.cases.cfg.shapes import Shape
from llconform.cases.ir_text import outline
from llconform.cases.ir_text.keywords import UNREMARKABLE
from llconform.cases.ir_text.language import FEATURES
from llconform.cases.ir_text.tokens import NAME, STRING

_FREE_TEXT = re.compile(
    rf"(?P<sigil>[%@$]){NAME}|^(?P<label>{NAME}):|!(?P<kind>[-\w$.\\]+)|{STRING}|;.*", re.MULTILINE
)
_TYPE_NAME = re.compile(rf"^(%{NAME}) = type", re.MULTILINE)
_BEYOND_ASCII = re.compile(r"(?<!\\)(?:\\\\)*\\[89A-F]|[^\0-\x7f]")
_KEYWORD = re.compile(r"(?<![\w%@$!#.+-])(?!i\d+\b|cc\d)[a-zA-Z_]\w*+(?!:)")
_NODE_KIND = re.compile(r"!(?:DI|GenericDI)\w+|#dbg_\w+")
_FIELD = re.compile(r"(?<=[( ])\w+:")
_PATTERNS: Final = {name: re.compile(row.pattern) for name, row in FEATURES.items() if row.pattern}
_BY_OPCODE: Final = {word: name for name, row in FEATURES.items() for word in row.opcodes.split()}
_BY_KEYWORD: Final = {word: name for name, row in FEATURES.items() for word in row.keywords.split()}
#: What tells defects apart without being a keyword.
_DETAILS: Final = {
    "negative-integer": re.compile(r" -\d+\b(?!\.)"),
    "large-number": re.compile(r"(?<![\w.])\d{10}"),
    "nonzero-float": re.compile(r" -?[1-9]\.\d| -0\.0| 0x[HRKLM]?0*[1-9A-F]"),
    "escape": re.compile(r'"\\"'),
}
_SHAPES: Final = frozenset(
    (Shape.CYCLE, Shape.SELF_LOOP, Shape.IRREDUCIBLE, Shape.DEAD_BLOCK, Shape.REPEATED_EDGE)
)


def _letter(name: str) -> str:
    if name.isdigit():
        return name
    if name.startswith("llvm."):
        return "llvm_dbg" if name.startswith("llvm.dbg.") else "llvm"
    return "n" if name[0] != '"' else "u" if _BEYOND_ASCII.search(name) else "q"


def skeleton(text: str) -> str:
    """`text` without comments, and with names and strings as `language` describes."""
    type_names = set(_TYPE_NAME.findall(text))

    def reduced(match: re.Match[str]) -> str:
        whole = match[0]
        if match["sigil"]:
            letter = _letter(whole[1:])
            # Nothing but its definition tells the name of a type from that of a value.
            is_type = whole in type_names and not text.startswith(" = type", match.end())
            return "%t" if is_type else whole[0] + letter
        if label := match["label"]:
            return f"%{_letter(label)}:"
        if kind := match["kind"]:
            is_kept = kind.isdigit() or kind == "dbg" or _NODE_KIND.match(whole)
            return whole if is_kept else "!q" if "\\" in kind else "!n"
        return "" if whole[0] == ";" else '"\\"' if "\\" in whole else '""'

    # There, `weak` is no linkage.
    return _FREE_TEXT.sub(reduced, text).replace("cmpxchg weak", "cmpxchg weak_exchange")


def _language_features(bones: str, keywords: set[str], names: Iterable[str]) -> set[str]:
    found = {_BY_OPCODE.get(opcode) for opcode in outline.opcodes(bones)}
    found.update(map(_BY_KEYWORD.get, keywords))
    return {
        name
        for name in names
        if name in found or (name in _PATTERNS and _PATTERNS[name].search(bones))
    }


def language_features(text: str, among: Iterable[str] = FEATURES) -> set[str]:
    """The names of the `FEATURES` that the text has."""
    bones = skeleton(text)
    return _language_features(bones, set(_KEYWORD.findall(bones)), among)


def notable_features(text: str, shapes: Iterable[Shape]) -> frozenset[str]:
    """Its language features, and the keywords, literals and shapes that narrow them down."""
    bones = skeleton(text)
    keywords = set(_KEYWORD.findall(bones))
    return frozenset().union(
        _language_features(bones, keywords, FEATURES),
        keywords.difference(UNREMARKABLE, FEATURES),
        _NODE_KIND.findall(bones),
        _FIELD.findall(bones),
        (name for name, pattern in _DETAILS.items() if pattern.search(bones)),
        (shape.value for shape in _SHAPES.intersection(shapes)),
    )
