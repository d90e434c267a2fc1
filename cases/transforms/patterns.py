"""Classes of operations that one rewrite tends to treat alike."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Final

from llconform.reference.ir.model.opcodes import FLOAT_PREDICATES, INTEGER_PREDICATES

_CLASSES: Final = {
    "shift": r"shl|lshr|ashr",
    "and-or": r"and|or",
    "add-sub": r"add|sub",
    "division": r"[us](div|rem)",
    "extension": r"[zs]ext",
    "min-max": r"llvm\.[us](min|max)",
    "three-way-compare": r"llvm\.[us]cmp",
    "zero-count": r"llvm\.ct[lt]z",
    "funnel-shift": r"llvm\.fsh[lr]",
    "overflow": r"llvm\..*\.with\.overflow",
    "saturating": r"llvm\.[us](add|sub|shl)\.sat",
    "reduction": r"llvm\.vector\.reduce\..*",
    "float-arithmetic": r"fadd|fsub|fmul|fdiv|frem",
    "float-min-max": r"llvm\.(min|max)(num|imum|imumnum)",
    "rounding": r"llvm\.(floor|ceil|trunc|rint|nearbyint|round|roundeven)",
    "integer-to-float": r"[us]itofp",
    "float-to-integer": r"fpto[us]i",
    "memory-copy": r"llvm\.mem(cpy|move).*",
    "x86-permutation": r"llvm\.x86\..*(perm|pshuf).*",
    "x86-shift": r"llvm\.x86\..*\.ps(ll|r[la]).*",
}
#: The extension, and the types and sizes, in the name of a target's intrinsic.
_OF_A_TARGET: Final = re.compile(r"(llvm\.x86)(?:\.\w+(?=\.[a-z]))?(?:\.mask)?(\.[a-z0-9]+).*")
#: Types and predicates, which vary among the cases of one defect, and what other features imply.
_INCIDENTAL: Final = frozenset(
    (
        *(*INTEGER_PREDICATES, *FLOAT_PREDICATES, "half", "bfloat", "x86_fp80", "fp128"),
        *("odd-integer", "wide-integer", "float", "exotic-float", "flags", "fast-math", "poison"),
        *("over-aligned-stack", "under-aligned-stack"),
        *("intrinsic", "buffer", "global", "stack", "pointer", "aggregate", "br"),
    )
)


@cache
def class_of(operation: str) -> str:
    """Of an opcode, or of an intrinsic's name without its types."""
    named = (name for name, row in _CLASSES.items() if re.fullmatch(row, operation))
    return next(named, None) or _OF_A_TARGET.sub(r"\1\2", operation)


def pattern_of(features: Iterable[str]) -> frozenset[str]:
    return frozenset(class_of(each) for each in features if each not in _INCIDENTAL)
