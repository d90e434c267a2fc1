"""Keywords that can stand in each other's place, plainest first.

Shrinking moves each keyword towards the head of its ladder. So a keyword that is left elsewhere
has a part in the failure, and belongs in its signature.
"""

from typing import Final

from llconform.reference.ir.model import dwarf
from llconform.reference.ir.model.attribute_table import (
    ATTRIBUTES,
    CAPTURE_COMPONENTS,
    FLOAT_CLASSES,
    MEMORY_ACCESSES,
    MEMORY_LOCATIONS,
    Payload,
    Place,
)
from llconform.reference.ir.model.calling_conventions import CALLING_CONVENTIONS
from llconform.reference.ir.model.globals import (
    SANITIZER_FLAGS,
    ComdatKind,
    Linkage,
    ThreadLocal,
)
from llconform.reference.ir.model.opcodes import (
    ATOMIC_OPERATIONS,
    FAST_MATH_FLAGS,
    FLOAT_PREDICATES,
    INLINE_ASM_FLAGS,
    INTEGER_PREDICATES,
    Family,
    opcodes_in,
)


def _attributes(head: str, place: Place) -> list[str]:
    plain = (kind for kind in ATTRIBUTES.values() if kind.payload is Payload.NONE)
    return [head, *(kind.name for kind in plain if place in kind.places and kind.name != head)]


_NAMED_NUMBERS = (
    *(dwarf.ENCODINGS, dwarf.LANGUAGES, dwarf.LANGUAGE_NAMES, dwarf.CALLING_CONVENTIONS),
    *(dwarf.EMISSION_KINDS, dwarf.NAME_TABLE_KINDS),
)

LADDERS: Final[list[list[str]]] = [
    list(opcodes_in(Family.INTEGER_BINARY)),
    list(opcodes_in(Family.FLOAT_BINARY)),
    list(ATOMIC_OPERATIONS),
    list(INTEGER_PREDICATES),
    list(FLOAT_PREDICATES[1:-1]),
    [*FAST_MATH_FLAGS, "fast"],
    list(INLINE_ASM_FLAGS),
    [linkage for linkage in Linkage if linkage is not Linkage.EXTERNAL],
    [model for model in ThreadLocal if model is not ThreadLocal.GENERAL_DYNAMIC],
    list(ComdatKind),
    list(SANITIZER_FLAGS),
    [keyword for keyword in CALLING_CONVENTIONS if keyword.isidentifier() and keyword != "ccc"],
    _attributes("nounwind", Place.FUNCTION),
    _attributes("noundef", Place.PARAMETER),
    list(MEMORY_ACCESSES),
    [location for location in MEMORY_LOCATIONS if location != "other"],
    list(CAPTURE_COMPONENTS),
    list(FLOAT_CLASSES),
    *map(list, _NAMED_NUMBERS),
    list(dwarf.DI_FLAGS)[1:],
    *map(
        str.split,
        (
            "seq_cst monotonic acquire release acq_rel unordered",
            "nuw nsw nusw",
            "zext sext",
            "fptoui fptosi",
            "uitofp sitofp",
            "tail notail musttail",
            "hidden protected",
            "dllexport dllimport",
            "unnamed_addr local_unnamed_addr",
            "global constant",
            "prefix prologue",
            "byval byref sret inalloca",
            "float double",
            "half bfloat fp128 x86_fp80 ppc_fp128",
        ),
    ),
]

#: How far down a ladder each keyword is, where that is furthest.
RANKS: Final = {
    keyword: max(other.index(keyword) for other in LADDERS if keyword in other)
    for ladder in LADDERS
    for keyword in ladder
}
_NEAR_THE_HEAD = 6

#: What says nothing about a case, or nothing that its language features do not.
_GRAMMAR = """define declare void ret br label to x align external type attributes within unwind
    caller from null zeroinitializer true false c ptr load cleanup"""
UNREMARKABLE: Final = frozenset(ladder[0] for ladder in LADDERS).union(_GRAMMAR.split())


def plainer(keyword: str) -> list[str]:
    """The keywords to try in this one's place."""
    return [
        other
        for ladder in LADDERS
        if keyword in ladder
        for other in ladder[: min(ladder.index(keyword), _NEAR_THE_HEAD)]
    ]
