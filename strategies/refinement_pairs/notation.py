"""How the rules are written down.

A head is a function's first line without `define` and the name: `i8 (i8 %x) nounwind`. In a body,
`;` separates lines, and `%r` is returned unless the last line is a terminator.
"""

import re
from collections.abc import Sequence
from typing import Final, TypeAlias

from llconform.cases.case import NEWEST_LLVM
from llconform.cases.exec.pairs import Pair
from llconform.cases.exec.values import stored
from llconform.reference.ir.execution import Argument, Environment

Rule: TypeAlias = Sequence[Pair]
Arguments: TypeAlias = Sequence[Argument]

_HEAD: Final = re.compile(r"(.*?(<[^>]*>|ptr addrspace\S+|\S+)) (\(.*)")
_TERMINATORS: Final = ("ret", "br", "unreachable", "resume")


def _function(name: str, head: str, body: str) -> str:
    """A body of the form `head :: body` has that head in place of the rule's."""
    if "::" in body:
        head, body = body.split(" :: ")
    parts = _HEAD.fullmatch(head)
    assert parts is not None
    result, type, rest = parts.groups()
    lines = [line.strip().replace("RESULT", type) for line in body.split(";") if line.strip()]
    if not lines or not lines[-1].startswith(_TERMINATORS):
        lines.append("ret void" if type == "void" else f"ret {type} %r")
    return f"define {result} @{name}{rest} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def pair(
    name: str,
    top: str,
    head: str,
    bodies: tuple[str, str],
    arguments: Arguments,
    environments: Sequence[Environment],
    version: int,
    *,
    is_right: bool,
    may_be_open: bool = False,
) -> Pair:
    text = "".join(f"{line.strip()}\n" for line in top.split(";") if line.strip())
    text += _function("src", head, bodies[0]) + _function("tgt", head, bodies[1])
    inputs = tuple(stored(arguments, each) for each in environments)
    return Pair(name, text, inputs, is_right, version, may_be_open)


def replaces(
    name: str,
    head: str,
    source: str,
    *,
    right: str,
    wrong: str,
    on: Arguments = (),
    top: str = "",
    environments: Sequence[Environment] = (Environment(),),
    version: int = NEWEST_LLVM,
) -> Rule:
    """A source, a target that refines it, and one that does not."""
    return [
        pair(name, top, head, (source, target), on, environments, version, is_right=is_right)
        for target, is_right in ((right, True), (wrong, False))
    ]


def undefined(
    name: str,
    head: str,
    body: str,
    on: Arguments,
    not_on: Arguments,
    top: str = "",
    *,
    environment: Environment = Environment(),  # noqa: B008
    version: int = NEWEST_LLVM,
    target: str = "unreachable",
) -> Rule:
    """A body that may become `unreachable` on one input, and not on another."""
    return [
        pair(name, top, head, (body, target), each, [environment], version, is_right=is_right)
        for each, is_right in ((on, True), (not_on, False))
    ]


def poison(
    name: str,
    head: str,
    body: str,
    on: Arguments,
    not_on: Arguments,
    top: str = "",
    *,
    version: int = NEWEST_LLVM,
) -> Rule:
    """A body whose result is poison on one input and not on another. It is never undefined."""
    pairs = undefined(
        name, head, body, on, not_on, top, version=version, target="ret RESULT poison"
    )
    bodies = (body, "unreachable")
    return [*pairs, pair(name, top, head, bodies, on, [Environment()], version, is_right=False)]
