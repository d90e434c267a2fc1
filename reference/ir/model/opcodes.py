"""The opcodes, with their flags, predicates and other keywords."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from functools import cache
from typing import Final

from llconform.reference.ir.model.versions import ALWAYS, NEVER, Versions, since, until

NO_FLAGS: Final[frozenset[str]] = frozenset()
# `fast` is how the text spells all seven; it is never stored.
FAST_MATH_FLAGS: Final = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
INLINE_ASM_FLAGS: Final = ("sideeffect", "alignstack", "inteldialect", "unwind")


class Family(Enum):
    TERMINATOR = auto()
    UNARY = auto()
    INTEGER_BINARY = auto()
    FLOAT_BINARY = auto()
    CAST = auto()
    MEMORY = auto()
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Opcode:
    """`flags` are in printing order. `constant` is where it is also a constant expression."""

    name: str
    family: Family
    flags: Mapping[str, Versions] = field(default_factory=dict)
    constant: Versions = NEVER
    versions: Versions = ALWAYS


_WRAP = {"nuw": ALWAYS, "nsw": ALWAYS}
_EXACT = {"exact": ALWAYS}
_FAST = dict.fromkeys(FAST_MATH_FLAGS, ALWAYS)
_FAST_CAST = dict.fromkeys(FAST_MATH_FLAGS, since(20))
# `inbounds` implies `nusw`, which is then not stored.
_GEP = {"inbounds": ALWAYS, "nusw": since(19), "nuw": since(19)}

OPCODES: Final = {
    opcode.name: opcode
    for opcode in (
        Opcode("ret", Family.TERMINATOR),
        Opcode("br", Family.TERMINATOR),
        Opcode("switch", Family.TERMINATOR),
        Opcode("indirectbr", Family.TERMINATOR),
        Opcode("invoke", Family.TERMINATOR),
        Opcode("resume", Family.TERMINATOR),
        Opcode("unreachable", Family.TERMINATOR),
        Opcode("cleanupret", Family.TERMINATOR),
        Opcode("catchret", Family.TERMINATOR),
        Opcode("catchswitch", Family.TERMINATOR),
        Opcode("callbr", Family.TERMINATOR),
        Opcode("fneg", Family.UNARY, _FAST, until(15)),
        Opcode("add", Family.INTEGER_BINARY, _WRAP, ALWAYS),
        Opcode("sub", Family.INTEGER_BINARY, _WRAP, ALWAYS),
        Opcode("mul", Family.INTEGER_BINARY, _WRAP, until(20)),
        Opcode("udiv", Family.INTEGER_BINARY, _EXACT, until(14)),
        Opcode("sdiv", Family.INTEGER_BINARY, _EXACT, until(14)),
        Opcode("urem", Family.INTEGER_BINARY, {}, until(14)),
        Opcode("srem", Family.INTEGER_BINARY, {}, until(14)),
        Opcode("shl", Family.INTEGER_BINARY, _WRAP, until(18)),
        Opcode("lshr", Family.INTEGER_BINARY, _EXACT, until(17)),
        Opcode("ashr", Family.INTEGER_BINARY, _EXACT, until(17)),
        Opcode("and", Family.INTEGER_BINARY, {}, until(17)),
        Opcode("or", Family.INTEGER_BINARY, {"disjoint": since(18)}, until(17)),
        Opcode("xor", Family.INTEGER_BINARY, {}, ALWAYS),
        Opcode("fadd", Family.FLOAT_BINARY, _FAST, until(14)),
        Opcode("fsub", Family.FLOAT_BINARY, _FAST, until(14)),
        Opcode("fmul", Family.FLOAT_BINARY, _FAST, until(14)),
        Opcode("fdiv", Family.FLOAT_BINARY, _FAST, until(14)),
        Opcode("frem", Family.FLOAT_BINARY, _FAST, until(14)),
        Opcode("alloca", Family.MEMORY),
        Opcode("load", Family.MEMORY),
        Opcode("store", Family.MEMORY),
        Opcode("getelementptr", Family.MEMORY, _GEP, ALWAYS),
        Opcode("fence", Family.MEMORY),
        Opcode("cmpxchg", Family.MEMORY),
        Opcode("atomicrmw", Family.MEMORY),
        Opcode("trunc", Family.CAST, {"nuw": since(19), "nsw": since(19)}, ALWAYS),
        Opcode("zext", Family.CAST, {"nneg": since(18)}, until(17)),
        Opcode("sext", Family.CAST, {}, until(17)),
        Opcode("fptoui", Family.CAST, {}, until(17)),
        Opcode("fptosi", Family.CAST, {}, until(17)),
        Opcode("uitofp", Family.CAST, {"nneg": since(19)}, until(17)),
        Opcode("sitofp", Family.CAST, {}, until(17)),
        Opcode("fptrunc", Family.CAST, _FAST_CAST, until(17)),
        Opcode("fpext", Family.CAST, _FAST_CAST, until(17)),
        Opcode("ptrtoint", Family.CAST, {}, ALWAYS),
        Opcode("ptrtoaddr", Family.CAST, {}, since(22), since(22)),
        Opcode("inttoptr", Family.CAST, {}, ALWAYS),
        Opcode("bitcast", Family.CAST, {}, ALWAYS),
        Opcode("addrspacecast", Family.CAST, {}, ALWAYS),
        Opcode("cleanuppad", Family.OTHER),
        Opcode("catchpad", Family.OTHER),
        Opcode("icmp", Family.OTHER, {"samesign": since(20)}, until(18)),
        Opcode("fcmp", Family.OTHER, _FAST, until(18)),
        Opcode("phi", Family.OTHER, _FAST),
        Opcode("call", Family.OTHER, _FAST),
        Opcode("select", Family.OTHER, _FAST, until(16)),
        Opcode("va_arg", Family.OTHER),
        Opcode("extractelement", Family.OTHER, {}, ALWAYS),
        Opcode("insertelement", Family.OTHER, {}, ALWAYS),
        Opcode("shufflevector", Family.OTHER, {}, ALWAYS),
        Opcode("extractvalue", Family.OTHER, {}, until(14)),
        Opcode("insertvalue", Family.OTHER, {}, until(14)),
        Opcode("landingpad", Family.OTHER),
        Opcode("freeze", Family.OTHER),
    )
}


@cache
def opcodes_in(*families: Family, version: int | None = None) -> tuple[str, ...]:
    """The names of those that `version` has, or else of all."""
    rows = (row for row in OPCODES.values() if version is None or version in row.versions)
    return tuple(row.name for row in rows if row.family in families)


INTEGER_PREDICATES: Final = ("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle")
FLOAT_PREDICATES: Final = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"),
)

# The operations of `atomicrmw`. Those that start with `f` take floating-point values.
ATOMIC_OPERATIONS: Final = {
    **dict.fromkeys(("xchg", "add", "sub", "and", "nand", "or", "xor"), ALWAYS),
    **dict.fromkeys(("max", "min", "umax", "umin", "fadd", "fsub"), ALWAYS),
    **dict.fromkeys(("fmax", "fmin"), since(15)),
    **dict.fromkeys(("uinc_wrap", "udec_wrap"), since(16)),
    **dict.fromkeys(("usub_cond", "usub_sat"), since(20)),
    **dict.fromkeys(("fmaximum", "fminimum"), since(21)),
}


class Ordering(StrEnum):
    UNORDERED = "unordered"
    MONOTONIC = "monotonic"
    ACQUIRE = "acquire"
    RELEASE = "release"
    ACQ_REL = "acq_rel"
    SEQ_CST = "seq_cst"


class TailKind(StrEnum):
    TAIL = "tail"
    MUSTTAIL = "musttail"
    NOTAIL = "notail"
