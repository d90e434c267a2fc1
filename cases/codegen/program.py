"""One module of a compilation, with the inputs that its entry function is run on."""

import re
from functools import cached_property
from typing import Final

from llconform.cases.cfg.shapes import Shape
from llconform.cases.codegen.conditions import contents
from llconform.cases.codegen.targets import Target
from llconform.cases.exec import ENTRY, Runnable
from llconform.cases.exec.features import features_of
from llconform.reference.ir.execution import Behaviour, Trace
from llconform.reference.ir.model import ArrayType
from llconform.reference.ir.model.opcodes import FLOAT_PREDICATES, INTEGER_PREDICATES

#: In the model's spelling and in the text's.
PADDING: Final = re.compile(r"(?:b|j|jmp) 1f(?:\n|\\0A)\.space \d+(?:\n|\\0A)1:")
#: The feature of an integer of more than 128 bits, for which there are no library routines.
HUGE: Final = "huge-integer"
_DETAILS: Final = {
    HUGE: re.compile(r"(?<![\w%@.!$-])i(?:129|1[3-9]\d|[2-9]\d\d|\d{4,})(?![\w.:])"),
    "padding": PADDING,
    "tail-call": re.compile(r"tail call "),
    "coldcc": re.compile(r"\bcoldcc "),
    "fastcc": re.compile(r"\bfastcc "),
    "optsize": re.compile(r"\b(?:opt|min)size\b"),
}


def padding(target: Target, size: int) -> str:
    """Inline assembly that does nothing, and takes that many bytes more than a branch."""
    return f"{target.jump} 1f\n.space {size}\n1:"


def defined_trace(behaviour: Behaviour) -> Trace | None:
    """Its one trace, if that returns and all correct code has to follow it."""
    trace = behaviour.returned
    if not trace or trace.disputed or trace.rewrites or trace.unmodelled or trace.queries:
        return None
    return trace


class Program(Runnable, frozen=True, kw_only=True):
    """A valid module. The implementation needs no `inputs`: on them, the kit runs `entry`."""

    #: Empty for a module that is only compiled.
    entry: str = ENTRY

    @cached_property
    def behaviours(self) -> list[Behaviour]:
        text, count = PADDING.subn("", self.text)
        if not count:
            return super().behaviours
        plain = Program(
            text=text, llvm_version=self.llvm_version, entry=self.entry, inputs=self.inputs
        )
        return plain.behaviours

    @cached_property
    def _features(self) -> frozenset[str]:
        details = (name for name, pattern in _DETAILS.items() if pattern.search(self.text))
        cycles = [Shape.CYCLE.value] * (Shape.CYCLE in self.shapes)
        module = self.shared_module
        passed = {it for each in module.functions for it in each.function_type.parameters}
        arguments = (
            *["aggregate-argument"] * any(each.is_aggregate for each in passed),
            *["array-argument"]
            * any(isinstance(it, ArrayType) for each in passed for it in contents(each)),
        )
        # Reduction changes predicates, and a failure must still resemble the finding that it gave.
        found = features_of(module, self.entry).difference(INTEGER_PREDICATES, FLOAT_PREDICATES)
        return found.union(details, cycles, arguments)

    def features(self) -> frozenset[str]:
        return self._features

    @property
    def is_suspect(self) -> bool:
        """Whether it has failed in this process. That bears only on how a bundle is split."""
        return "has_failed" in vars(self)

    def suspect(self) -> None:
        vars(self)["has_failed"] = True
