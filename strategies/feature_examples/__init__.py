"""Small valid modules, among which each keyword and feature has each of its contexts.

They are the same on every seed. So a keyword that an implementation does not know fails on every
seed, and fails in examples that have little else to blame.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Final, NamedTuple

from llconform.cases.declaration import Support
from llconform.cases.ir_text import FEATURES
from llconform.cases.ir_text.keywords import keywords_in
from llconform.cases.verify.fragments import as_written, completed, read_with_full_names
from llconform.cases.verify.specimens.templates import alternatives
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.reader import ReadError
from llconform.reference.ir.verifier import admit
from llconform.reference.ir.verifier.signatures import intrinsic_named, pure_intrinsic_attributes
from llconform.strategies.feature_examples.tables import table_lines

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


class Example(NamedTuple):
    #: The language feature that it is about, or `bare`, or `EDGE_CASE`.
    feature: str
    version: int
    #: As that version prints it.
    text: str


def written_lines() -> list[str]:
    lines = files(__name__).joinpath("examples.txt").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def examples_of(line: str, version: int) -> Iterator[Example]:
    """Those alternatives of the line that are valid in this version."""
    parts = _LINE.fullmatch(line)
    assert parts is not None
    feature, first, last, names, template = parts.groups()
    if not int(first or version) <= version <= int(last or version):
        return
    if feature in FEATURES and version not in FEATURES[feature].versions:
        return
    types = [type for name in (names or "").split() for type in _TYPES.get(name, [name])]
    for type in types or [""]:
        for fragment in alternatives(re.sub(r"(?<!%)\bT\b", type, template)):
            lines = (f"{'  ' * (not _TOP_LEVEL.match(it))}{it}\n" for it in fragment.split(" ; "))
            written = completed("".join(lines), type)
            try:
                module = read_with_full_names(written, version)
            except ReadError:
                continue
            for function in module.functions:
                if intrinsic_named(function.name, version):
                    function.attributes = pure_intrinsic_attributes(version)
                for value in (*function.arguments, *function, *function.instructions()):
                    value.name = value.name if feature in _NAMING else ""
            if not admit(module, version):
                is_edge_case = feature == EDGE_CASE
                text = (
                    as_written(written, version) if is_edge_case else print_module(module, version)
                )
                yield Example(feature, version, text)


@cache
def examples(version: int) -> tuple[Example, ...]:
    lines = (*written_lines(), *table_lines(version))
    by_text: dict[str, Example] = {}
    for example in (each for line in lines for each in examples_of(line, version)):
        by_text.setdefault(example.text, example)
    return tuple(by_text.values())


@lru_cache(maxsize=8)
def examples_for(support: Support) -> list[Example]:
    """Those of its own version, and from each older one that it follows, those with a new keyword.

    None is about a feature that it lacks. What else it lacks is for `Support.covers` to see.
    """
    chosen: list[Example] = []
    known: set[str] = set()
    for version in support.releases:
        found = [(each, keywords_in(each.text)) for each in examples(version)]
        chosen += [each for each, keywords in found if not known or keywords - known]
        known.update(*(keywords for _, keywords in found))
    # The features of an edge case cannot be told from its text.
    unwanted = support.lacks | ({EDGE_CASE} if support.lacks else set())
    return [each for each in chosen if each.feature not in unwanted]
