"""Constrained floating point, where it rounds to nearest. Exception flags are not observed."""

from typing import Final

from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.rules import rule, stand_in
from llconform.reference.ir.execution.stops import Undecided
from llconform.reference.ir.execution.values import Datum
from llconform.reference.ir.model import Call, Compare, MDString, MetadataAsValue, Poison

_OPCODES: Final = "fadd fsub fmul fdiv frem fptrunc fpext fptosi fptoui sitofp uitofp fcmp"
_INTRINSICS: Final = """
    fma fmuladd sqrt rint nearbyint floor ceil round roundeven trunc minnum maxnum minimum maximum
    ldexp sin cos tan exp exp2 log log2 log10 pow
"""


def _enter(name: str, meaning: str) -> None:
    @rule(f"llvm.experimental.constrained.{name}")
    def constrained(frame: Frame, op: Call, *operands: Datum) -> Datum:
        """The plain operation. The dynamic rounding mode is the default one."""
        nodes = [each.metadata for each in op.arguments if isinstance(each, MetadataAsValue)]
        words = [each.value for each in nodes if isinstance(each, MDString)]
        for word in words:
            if word.startswith("round.") and word not in ("round.tonearest", "round.dynamic"):
                raise Undecided(f"the rounding mode {word} is not modelled")
        types = [each.type for each in op.arguments[: -len(nodes)]]
        plain = stand_in(meaning, op.type, *types, flags=op.flags)
        if meaning == "fcmp":
            plain = Compare("fcmp", words[0], Poison(types[0]), Poison(types[1]), flags=op.flags)
        return frame.machine.rules[meaning](frame, plain, *operands[: len(types)])


for _name in _OPCODES.split():
    _enter(_name, _name)
for _name in _INTRINSICS.split():
    _enter(_name, f"llvm.{_name}")
_enter("fcmps", "fcmp")
