"""Syntax errors: mistakes that no grammar of the language allows, however little it checks."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from msgspec import Struct

from llconform.cases.ir_text.tokens import sites, without_comments


class Flaw(Struct, frozen=True):
    """The characters of the text from `start` up to `end` stand in place of `original`."""

    name: str
    start: int
    end: int
    original: str

    def repaired(self, text: str) -> str:
        return text[: self.start] + self.original + text[self.end :]


class Edit(NamedTuple):
    #: Where it can be made, as `sites` takes it.
    pattern: str
    replacement: str
    #: The language feature that a module needs in order to have such a place.
    needs: str = ""


_BINARY = r"= (?:add|sub|mul|and|or|xor) i\d+ \S+"
_ARITHMETIC = "integer-arithmetic"

FLAWS: Final = {
    "missing-comma": Edit(rf"{_BINARY}(,)", "", _ARITHMETIC),
    "doubled-comma": Edit(rf"{_BINARY}(,)", ",,", _ARITHMETIC),
    "missing-operand": Edit(rf"{_BINARY},( \S+)$", "", _ARITHMETIC),
    "missing-operand-type": Edit(r"= (?:add|sub|mul|and|or|xor)( i\d+) ", "", _ARITHMETIC),
    "missing-equals": Edit(r"^  %\S+( =)", "", _ARITHMETIC),
    "missing-opcode": Edit(r"^  %\S+ =( [a-z]+) i\d", "", _ARITHMETIC),
    "unknown-opcode": Edit(r"^  %\S+ = ([a-z]+)", "frobnicate", _ARITHMETIC),
    "malformed-number": Edit(rf"{_BINARY}, (\S+)$", "1.2.3", _ARITHMETIC),
    "missing-predicate": Edit(r"= icmp( [a-z]+) i\d", "", "icmp"),
    "unknown-predicate": Edit(r"= icmp ([a-z]+) i\d", "less", "icmp"),
    "cast-without-to": Edit(r"= (?:trunc|zext|sext) .*( to) ", "", "integer-cast"),
    "missing-label-keyword": Edit(r"^  br i1 \S+,( label)", "", "branch"),
    "label-without-colon": Edit(r"^\w+(:)", "", "branch"),
    "phi-without-bracket": Edit(r"= phi i\d+ (\[)", "", "phi"),
    "unclosed-switch": Edit(r"^  (\])", "", "switch"),
    "unclosed-arguments": Edit(r"^  .*call .*(\))$", "", "call"),
    "unclosed-parameters": Edit(r"^de.*(\))", ""),
    "trailing-comma": Edit(r"^de.*\w(\))", ", )"),
    "missing-result-type": Edit(r"^de\w+( \w+) @", ""),
    "missing-sigil": Edit(r"^de.* (@_+)\(", "main"),
    "unknown-type": Edit(r"^de\w+ (\w+) @", "int"),
    "unknown-top-level": Edit(r"^(de\w+)", "function"),
    "unopened-body": Edit(r"^define .*( \{)$", ""),
    "unclosed-body": Edit(r"^(\})\n", ""),
    "extra-brace": Edit(r"^(\})\n", "}}"),
    "instruction-outside-function": Edit(r"^(\})\n", "}\nret void"),
    "stray-character": Edit(r"^  (ret) ", "` ret"),
    "foreign-comment": Edit(r"^  (ret) ", "// done\n  ret"),
    "unterminated-string": Edit(r'(")[^"]*\Z', "", "section"),
    "array-without-x": Edit(r"\[\d+( x) ", "", "array"),
    "unclosed-vector": Edit(r"<\d+ x \w+(>)", "", "vector"),
    "missing-global-keyword": Edit(r"^@.*( global| constant) ", "", "variable"),
    "unclosed-attributes": Edit(r"^attributes .*( \})$", "", "function-attribute"),
    "unclosed-metadata": Edit(r"^!\d+ = .*(\})$", "", "metadata"),
}


def flawed_texts(printed: str, name: str) -> Iterator[tuple[str, Flaw]]:
    """A valid text with that mistake, made in each possible place in turn."""
    edit = FLAWS[name]
    for site in sites(edit.pattern, without_comments(printed)):
        flaw = Flaw(name, site.start, site.start + len(edit.replacement), site.text)
        yield site.replaced(edit.replacement), flaw
