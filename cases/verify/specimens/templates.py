"""Templates of IR, whose holes are `$1`, `$2` and so on, with the ways to fill them.

== type.select-values [16-]          a name, and the versions if not all
  %r = select i1 %c, $1, $2          the template
+ i32 %i | i32 0                     a sign (`+`, `-` or `?`), and what goes in the holes
- [-19] i32 %i | i64 %j              only for some versions; ` ; ` starts a new line
- <<i8/i16>> 0 | i64 %j              a filling for each alternative
"""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from llconform.reference.ir.model.versions import ALWAYS, Versions

_VERSIONS = r"(?: \[(?P<first>\d*)-(?P<last>\d*)\])?"
_TEMPLATE = re.compile(
    rf"== (?P<name>\S+){_VERSIONS}\n(?P<text>(?:[^-+?].*\n)+)(?P<rest>(?:.+\n)+)"
)
_FILLING = re.compile(rf"(?P<sign>[-+?]){_VERSIONS}(?P<holes>.*)\n")


class Filled(NamedTuple):
    name: str
    sign: str
    versions: Versions
    text: str


def _within(bounds: Versions, written: re.Match[str]) -> Versions:
    return Versions(int(written["first"] or bounds.first), int(written["last"] or bounds.last))


def alternatives(holes: str) -> Iterator[str]:
    parts = re.split(r"<<(.+?)>>(?!>)", holes)
    options = [part.split("/") if index % 2 else [part] for index, part in enumerate(parts)]
    return map("".join, product(*options))


def _filled(text: str, holes: str) -> str:
    for number, hole in enumerate(re.split(r"(?<= )\|(?= |$)", holes), 1):
        text = text.replace(f"${number}", hole.strip().replace(" ; ", "\n  "))
    return text


def filled_templates(templates: str) -> Iterator[Filled]:
    for template in _TEMPLATE.finditer(templates):
        for filling in _FILLING.finditer(template["rest"]):
            versions = _within(_within(ALWAYS, template), filling)
            for holes in alternatives(filling["holes"]):
                text = _filled(template["text"], holes)
                yield Filled(template["name"], filling["sign"], versions, text)
