"""Rules in a table, each with many pairs.

== name version=16 seeds=0,1,2       a rule; `vscale=` also sets the environment
declare void @f()                    what the modules have beside the two functions
> i8 | BODY | BODY                   a relation, the result's type, and two bodies as in `notation`

With `=` each body may replace the other, with `>` only the second the first, and with `!` neither.
`>=` says nothing of the way back. After a `?`, a judge need not decide. `<<a/b>>` gives a row for
each alternative. Both functions take `i8 %x`, which is 5, and two buffers `%p` and `%q`.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Final

from llconform.cases.case import NEWEST_LLVM
from llconform.cases.exec.pairs import Pair
from llconform.cases.verify.fixtures.templates import alternatives
from llconform.reference.ir.execution import Buffer, Environment
from llconform.strategies.refinement_pairs.notation import Rule, pair

_PARAMETERS: Final = "(i8 %x, ptr %p, ptr %q)"
_ARGUMENTS: Final = (5, Buffer(bytes(range(1, 17))), Buffer(b"abc\0" * 4))
_ROW: Final = re.compile(r"(>=|[=>!])(\??) (.*)")
#: Whether the second body may replace the first, and the first the second.
_RELATIONS: Final = {"=": (True, True), ">": (True, False), "!": (False, False), ">=": (True,)}


def _pairs(heading: str, lines: list[str]) -> Iterator[Pair]:
    name, *words = heading.split()
    options = {key: value for key, _, value in (each.partition("=") for each in words)}
    environments = [
        Environment(int(seed), vscale=int(options.get("vscale", 1)))
        for seed in options.get("seeds", "0").split(",")
    ]
    version = int(options.get("version", NEWEST_LLVM))
    top = ";".join(line for line in lines if not _ROW.fullmatch(line))
    for row in filter(None, map(_ROW.fullmatch, lines)):
        for written in alternatives(row[3]):
            type, first, second = written.split(" | ")
            result, _, attributes = type.partition(" with ")
            head = f"{result} {_PARAMETERS} {attributes}"
            ways = ((first, second), (second, first))
            for bodies, is_right in zip(ways, _RELATIONS[row[1]], strict=False):
                yield pair(
                    name,
                    top,
                    head,
                    bodies,
                    _ARGUMENTS,
                    environments,
                    version,
                    is_right=is_right,
                    may_be_open=bool(row[2]),
                )


@cache
def rules_in(file: str) -> list[Rule]:
    sections = f"\n{files(__package__).joinpath(file).read_text()}".split("\n== ")[1:]
    return [list(_pairs(heading, lines)) for heading, *lines in map(str.splitlines, sections)]
