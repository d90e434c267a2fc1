"""The terminals that stand for a whole class of keywords, filled in from the model's tables."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Final

from llconform.reference.ir.model import types
from llconform.reference.ir.model.attribute_table import ATTRIBUTES, Payload
from llconform.reference.ir.model.calling_conventions import CALLING_CONVENTIONS
from llconform.reference.ir.model.globals import DLLStorage, Linkage, UnnamedAddr, Visibility
from llconform.reference.ir.model.opcodes import OPCODES, Family, Ordering, TailKind, opcodes_in
from llconform.reference.ir.reader.tokens import Keywords

_LAST_X86_MMX_VERSION: Final = 19


def _attributes(payload: Payload) -> Iterator[str]:
    return (name for name, kind in ATTRIBUTES.items() if kind.payload is payload)


def keywords_of(version: int, spelled_in_grammar: Mapping[str, str]) -> Keywords:
    """A member's value is the member itself, which prints as its spelling."""
    simple_types = [types.LABEL, types.TOKEN, types.X86_AMX, *types.FLOAT_TYPES]
    classes: dict[str, Iterable[object]] = {
        "SIMPLE_TYPE": simple_types + [types.X86_MMX] * (version <= _LAST_X86_MMX_VERSION),
        "LITERAL": ("true", "false", "null", "none", "undef", "poison", "zeroinitializer"),
        "LINKAGE": Linkage,
        "PREEMPTION": ("dso_local", "dso_preemptable"),
        "VISIBILITY": Visibility,
        "DLL_STORAGE": DLLStorage,
        "UNNAMED_ADDRESS": UnnamedAddr,
        "MUTABILITY": ("global", "constant"),
        "INDIRECTION": ("alias", "ifunc"),
        "CONVENTION": CALLING_CONVENTIONS,
        "PLAIN_ATTRIBUTE": _attributes(Payload.NONE),
        "TYPE_ATTRIBUTE": _attributes(Payload.TYPE),
        "BYTES_ATTRIBUTE": _attributes(Payload.BYTES),
        "BINARY": opcodes_in(Family.INTEGER_BINARY, Family.FLOAT_BINARY, version=version),
        "UNARY": ("fneg", "freeze"),
        "CAST": opcodes_in(Family.CAST),
        "COMPARISON": ("icmp", "fcmp"),
        "POSITIONAL": ("select", "extractelement", "insertelement", "shufflevector"),
        "INDEXED": ("extractvalue", "insertvalue"),
        "FUNCLET_PAD": ("catchpad", "cleanuppad"),
        "CLAUSE": ("catch", "filter"),
        "GLOBAL_WRAPPER": ("dso_local_equivalent", "no_cfi"),
        "FLAG": {"fast", *(flag for opcode in OPCODES.values() for flag in opcode.flags)},
        "ORDERING": Ordering,
        "TAIL_KIND": TailKind,
    }
    return {
        **{str(each): (terminal, each) for terminal, all in classes.items() for each in all},
        **{text: (terminal, text) for text, terminal in spelled_in_grammar.items()},
    }
