"""The features of a program that can be run, as read from its printed text."""

import re
from typing import Final, NamedTuple

from llconform.cases.exec.runnable import ENTRY
from llconform.reference.ir.model.opcodes import (
    ATOMIC_OPERATIONS,
    FLOAT_PREDICATES,
    INTEGER_PREDICATES,
    OPCODES,
)


class _Feature(NamedTuple):
    """A text has it if it has one of the `words`, or a match of the `pattern`."""

    meaning: str
    words: str = ""
    pattern: str = ""


_POINTER: Final = r"(?:ptr|[^,\n]*\*)"
_FEATURES: Final = {
    "division": _Feature("`udiv`, `sdiv`, `urem` and `srem`", "udiv sdiv urem srem"),
    "flags": _Feature(
        "`nsw`, `exact`, `inbounds` and the other flags that can give poison",
        "nsw nuw exact disjoint nneg samesign inbounds nusw",
    ),
    "odd-integer": _Feature(
        "integers below 64 bits other than `i1`, `i8`, `i16` and `i32`",
        " ".join(f"i{bits}" for bits in range(2, 64) if bits not in (8, 16, 32)),
    ),
    "wide-integer": _Feature(
        "integers wider than 64 bits", pattern=r"i(?:6[5-9]|[7-9]\d|\d{3,})\b(?!:)"
    ),
    "float": _Feature("`float` and `double`", "float double"),
    "exotic-float": _Feature(
        "`half`, `bfloat`, `x86_fp80` and `fp128`", "half bfloat x86_fp80 fp128"
    ),
    "fast-math": _Feature("`nnan`, `ninf` and `nsz`", "nnan ninf nsz"),
    "vector": _Feature("fixed vectors", pattern=r"<\d+ x "),
    "aggregate": _Feature(
        "arrays and structs as values",
        "insertvalue",
        # The pair that `cmpxchg` or an overflow intrinsic gives does not count.
        r"extractvalue (?!\{ [^,]*, (?:<\d+ x )?i1>? \})"
        r"|(?:load|store|phi|select i1 \S+) (?:<?\{|\[)[^*\n]*[]}>][, ]",
    ),
    "intrinsic": _Feature("calls to intrinsics", pattern=r"@llvm\."),
    "poison": _Feature(
        "`freeze`, and poison or `undef` that does not reach the result", "freeze poison undef"
    ),
    "stack": _Feature("`alloca`, with loads and stores", "alloca"),
    "global": _Feature("global variables, with loads and stores", "global constant"),
    "buffer": _Feature("pointer parameters, each with an object of its own"),
    "pointer": _Feature(
        "pointers that are selected, compared, subtracted, cast and stored",
        "ptrtoint inttoptr addrspacecast",
        rf"(?:select i1 \S+|icmp \w+|store|phi) {_POINTER} ",
    ),
    "atomic": _Feature("`atomicrmw`, `cmpxchg` and `fence`", "atomicrmw cmpxchg fence"),
    "volatile": _Feature(
        "volatile loads, stores and memory intrinsics", "volatile", r"@llvm\.mem.*i1 true\)"
    ),
    "call": _Feature("calls to other functions of the module", pattern=r"(?ms)^define .*^define "),
    "external-call": _Feature(
        "calls to `i64 @observe(i64)`, which the module only declares", pattern=r"@observe\("
    ),
    "switch": _Feature("`switch`", "switch"),
    "indirectbr": _Feature("`indirectbr`", "indirectbr"),
    "invoke": _Feature("`invoke`, of a function that does not unwind", "invoke"),
    "callbr": _Feature("`callbr`, of empty assembly", "callbr"),
    "unreachable": _Feature("`unreachable`, in blocks that no input reaches", "unreachable"),
}
#: Every program may use integer arithmetic, comparisons, `select`, `br` and `phi`.
PROGRAM_FEATURES: Final = {name: row.meaning for name, row in _FEATURES.items()}

_BY_WORD: Final = {word: name for name, row in _FEATURES.items() for word in row.words.split()}
_PATTERNS: Final = {name: re.compile(row.pattern) for name, row in _FEATURES.items() if row.pattern}
_WORD: Final = re.compile(r"(?<![\w%@.])[a-z]\w*+(?!:)")
_INTRINSIC: Final = re.compile(r"@(llvm(?:\.[a-z]+)+)(?=[.(])")
#: The words that say what a program does, beyond its declarable features.
_TELLING: Final = frozenset(
    {*OPCODES, *INTEGER_PREDICATES, *FLOAT_PREDICATES, *ATOMIC_OPERATIONS, "byval"}
    | {*_FEATURES["exotic-float"].words.split()}
) - {"ret", "call", "true", "false"}


def features_of(text: str, entry: str = ENTRY) -> frozenset[str]:
    """Its `PROGRAM_FEATURES`, opcodes, predicates and intrinsics."""
    words = set(_WORD.findall(text))
    return frozenset().union(
        words & _TELLING,
        (_BY_WORD[word] for word in words if word in _BY_WORD),
        (name for name, pattern in _PATTERNS.items() if pattern.search(text)),
        _INTRINSIC.findall(text),
        ["buffer"] * bool(re.search(rf'@"?{re.escape(entry)}"?\(.*(?:ptr|\*)', text)),
    )
