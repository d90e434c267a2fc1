"""Small valid modules, among which each keyword and feature has each of its contexts.

They are the same on every seed. So a keyword that an implementation does not know fails on every
seed, and fails in examples that have little else to blame.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Final, NamedTuple, TypeVar

from llconform.cases.declaration import Support
from llconform.cases.ir_text import FEATURES, IRText
from llconform.cases.ir_text.keywords import keywords_in
from llconform.cases.verify.fixtures.templates import alternatives
from llconform.cases.verify.fragments import as_written, completed, read_with_full_names
from llconform.reference.ir.model import Module
from llconform.reference.ir.model.versions import ALWAYS, Versions
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.reader import ReadError, read_module
from llconform.reference.ir.verifier import admit
from llconform.reference.ir.verifier.signatures import intrinsic_named, pure_intrinsic_attributes
from llconform.strategies.feature_examples.tables import table_lines

TextT = TypeVar("TextT", bound=IRText)

_INTEGER_VECTORS: Final = ["<4 x i32>", "<vscale x 2 x i32>"]
_AGGREGATES: Final = ["{ i8, i32 }", "[2 x i8]"]
_TYPES: Final = {
    "INT": ["i32", *_INTEGER_VECTORS],
    "FLOAT": ["float", "double", "<4 x float>", "<vscale x 2 x float>"],
    "PTR": ["i8*", "i8 addrspace(1)*", "<2 x i8*>"],
    "ANY": ["i32", "i1", "float", "i8*", *_INTEGER_VECTORS, "<2 x i8*>", *_AGGREGATES],
    "EXOTIC": ["half", "bfloat", "x86_fp80", "fp128", "ppc_fp128"],
    "VECTOR": [*_INTEGER_VECTORS, "<4 x float>", "<2 x i8*>"],
    "VECTORS": ["<4 x i32>"],
    "FLOATS": ["<4 x float>"],
    "PTRS": ["<2 x i8*>"],
    "SCALABLE": ["<vscale x 2 x i32>"],
    "FAR": ["i8 addrspace(1)*"],
    "CALLEE": ["void ()*"],
    "AGGREGATE": _AGGREGATES,
    "NESTED": ["{ [2 x i8] }"],
}
_LINE: Final = re.compile(r"(\S+) +(?:\[(\d*)-(\d*)\] )?(?:(.+?) => )?(.+)")
_TOP_LEVEL: Final = re.compile(r"[@$!]|%\S.* = type |declare|define|target|module|source_|\w+:$")
EDGE_CASE: Final = "edge-case"
_NAMING: Final = ("local-name", "quoted-name", "non-ascii-name")


class Fragment(NamedTuple):
    """One alternative of a line."""

    #: The language feature that it is about, or `bare`, or `EDGE_CASE`.
    feature: str
    text: str
    #: That of the parameter `%a`.
    type: str
    keywords: frozenset[str]


class Example(NamedTuple):
    feature: str
    version: int
    #: As that version prints it, but for an edge case.
    text: str
    module: Module

    def as_case(self, case_type: type[TextT]) -> TextT:
        return case_type(text=self.text, llvm_version=self.version).holding(self.module)


@cache
def written_lines() -> list[str]:
    lines = files(__name__).joinpath("examples.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@cache
def fragments_of(line: str) -> tuple[Versions, list[Fragment]]:
    parts = _LINE.fullmatch(line)
    assert parts is not None
    feature, first, last, names, template = parts.groups()
    bounds = FEATURES[feature].versions if feature in FEATURES else ALWAYS
    types = [type for name in (names or "").split() for type in _TYPES.get(name, [name])]
    return Versions(int(first or bounds.first), int(last or bounds.last)), [
        Fragment(feature, text, type, keywords_in(f"{text.replace(' ; ', ' ')} {type}"))
        for type in types or [""]
        for text in alternatives(re.sub(r"(?<!%)\bT\b", type, template))
    ]


def fragments(version: int) -> Iterator[Fragment]:
    for versions, found in map(fragments_of, (*written_lines(), *table_lines(version))):
        yield from found if version in versions else ()


@cache
def example(fragment: Fragment, version: int) -> Example | None:
    """None if it is not valid in this version."""
    feature, text, type, _ = fragment
    lines = (f"{'  ' * (not _TOP_LEVEL.match(line))}{line}\n" for line in text.split(" ; "))
    written = completed("".join(lines), type)
    try:
        module = read_with_full_names(written, version)
    except ReadError:
        return None
    for function in module.functions:
        if intrinsic_named(function.name, version):
            function.attributes = pure_intrinsic_attributes(version)
        for value in (*function.arguments, *function, *function.instructions()):
            value.name = value.name if feature in _NAMING else ""
    if admit(module, version):
        return None
    if feature == EDGE_CASE:
        text = as_written(written, version)
        return Example(feature, version, text, read_module(text, version))
    return Example(feature, version, print_module(module, version), module)


def _distinct(chosen: Iterable[Fragment], version: int) -> list[Example]:
    by_text: dict[str, Example] = {}
    for each in filter(None, (example(fragment, version) for fragment in chosen)):
        by_text.setdefault(each.text, each)
    return list(by_text.values())


@cache
def examples(version: int) -> list[Example]:
    return _distinct(fragments(version), version)


@lru_cache(maxsize=8)
def examples_for(support: Support) -> list[Example]:
    """Those of its own version, and from each older one that it follows, those with a new keyword.

    None is about a feature that it lacks. What else it lacks is for `Support.covers` to see.
    """
    own, *older = support.releases
    chosen = list(examples(own))
    for version in older:
        known = frozenset().union(*(keywords_in(each.text) for each in chosen))
        chosen += _distinct((it for it in fragments(version) if it.keywords - known), version)
    # The features of an edge case cannot be told from its text.
    unwanted = support.lacks | ({EDGE_CASE} if support.lacks else set())
    return [each for each in chosen if each.feature not in unwanted]
