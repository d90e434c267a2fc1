"""Names and strings, with the characters that lexers and printers get wrong."""

from typing import Final

from llconform.reference.ir.model.values import from_bytes
from llconform.strategies.builder import Builder

_BARE: Final = (
    *("a", "b", "x", "tmp", "entry", "value", "for.body", "x.addr", "_Z3fooi", ".L0", "a-b", "A"),
    # These look like keywords, types or numbers.
    *("add", "i32", "label", "null", "true", "void", "ptr", "define", "c", "e10", "-1", "x86", "."),
)
_QUOTED: Final = (
    *("a b", "1st", "42", "007", "a$b", "$", 'say "hi"', "back\\slash", "\\22", "semi;colon"),
    *("a:b", "%x", "@y", "line\nbreak", "tab\t", "\x01mangled", "\x7f", " ", "std::vector<int>"),
    *("/*", "#0", "!1", "{", "it's", "\\"),
)
_BEYOND_ASCII: Final = (
    "é",
    "名前",
    "🙂",
    "a\u2028b",
    *map(from_bytes, (b"\xff", b"a\x80", b"\xc3(")),
)
_LONG: Final = (64, 255, 256, 1000)


def name(b: Builder) -> str:
    """A name for a value, a type or a comdat. It need not be unique."""
    if b.uses("quoted-name", 0.15):
        chosen = b.pick(_BEYOND_ASCII if b.uses("non-ascii-name", 0.3) else _QUOTED)
        return chosen + b.pick(_QUOTED) if b.chance(0.2) else chosen
    if b.chance(0.003):
        return "n" * b.pick(_LONG)
    return b.pick(_BARE)


def global_name(b: Builder) -> str:
    return "" if b.uses("unnamed-global", 0.2) else name(b)


def free_text(b: Builder) -> str:
    """What may stand in a section's name, a metadata string and so on. It is not empty."""
    return b.pick(b.pick((_QUOTED, _BEYOND_ASCII)) if b.chance(0.3) else _BARE)
