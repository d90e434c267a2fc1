"""The keywords of the language, and ladders of those that can stand in each other's place.

Shrinking moves each keyword towards the head of its ladder. So a keyword that is left elsewhere
has a part in the failure, and belongs in its signature.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Final

from llconform.cases.ir_text.tokens import NAME, STRING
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
from llconform.reference.ir.model.debug_info import NODE_KINDS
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
    OPCODES,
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


_OTHER_WORDS = """addrspace alias asm atomic blockaddress catch cc code_model comdat datalayout
    distinct dso_local dso_local_equivalent dso_preemptable externally_initialized filter gc ifunc
    default inrange metadata module no_cfi opaque partition personality poison ptrauth section
    source_filename splat sync async syncscope target thread_local token triple undef uselistorder
    uselistorder_bb volatile vscale x86_amx x86_mmx
    #dbg_value #dbg_declare #dbg_assign #dbg_label #dbg_declare_value !DIExpression !DIArgList
    isDefinition: virtuality: ret:"""
_FIELDS = [field for kind in NODE_KINDS.values() for field in kind.fields.values()]
#: With the kinds of debug-info node (`!DIFile`) and record (`#dbg_value`), and fields (`line:`).
KEYWORDS: Final = frozenset().union(
    *(RANKS, UNREMARKABLE, _OTHER_WORDS.split(), ATTRIBUTES, dwarf.OPERATIONS, dwarf.VIRTUALITIES),
    *([opcode.name, *opcode.flags] for opcode in OPCODES.values()),
    (keyword.partition("(")[0] for keyword in CALLING_CONVENTIONS),
    (f"!{name}" for name in NODE_KINDS),
    *([f"{field.name}:", *(field.names or ())] for field in _FIELDS),
) - {"DIFlagZero", "DISPFlagZero"}  # LLVM reads neither.

_COMMENT = r";[^\r\n]*|/\*(?s:.*?)\*/"
_WORD = re.compile(
    rf"{STRING}|{_COMMENT}|[%@$]{NAME}|[(,](?>(?:\s|{_COMMENT})*)(\w++:)|[-\w$.]++:"
    r"|(![-\w$.\\]+|#\w+|cc(?=\d)|\w+)"
)


@lru_cache(maxsize=8192)
def keywords_in(text: str) -> frozenset[str]:
    """Those that a parser meets in the text, however it is laid out."""
    words = {field or word for field, word in set(_WORD.findall(text))}
    # A location of `memory` is written as a field is.
    words.update(name for name in MEMORY_LOCATIONS if f"{name}:" in words)
    return KEYWORDS.intersection(words)


def any_keyword(keywords: Iterable[str]) -> re.Pattern[str]:
    """Quicker than `keywords_in`, and errs on the safe side: it also finds one in a string."""
    ends = {"cc": r"(?![a-zA-Z_])"} | dict.fromkeys(MEMORY_LOCATIONS, r"\b")
    words = (
        re.escape(each) + ends.get(each, "" if each.endswith(":") else r"(?![-\w$.:])")
        for each in keywords
    )
    return re.compile(rf"(?<![-\w%@$.])(?:{'|'.join(words)})")
