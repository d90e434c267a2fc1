"""The case of the `bitvector` suite."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated

from msgspec import Meta

from llconform.cases.bitvector.set_model import MEANINGS, SetModel
from llconform.cases.bitvector.steps import KINDS, UNUSED, Result, Step
from llconform.cases.case import Case
from llconform.reference.bitvector import DEFAULT_ELEMENT_SIZE, MAX_BIT

#: The sizes that programs are generated for, and that LLVM's driver instantiates.
ELEMENT_SIZES = (DEFAULT_ELEMENT_SIZE, 64, 256, 1, 32, 65, 100, 192, 1000, 4096)
MAX_ELEMENT_SIZE = 2**16
MAX_VECTORS = 16

#: Without the feature `sparse`, a program either stays below this bit or is this short.
DENSE_BITS = 2**20
DENSE_STEPS = 10

# Every implementation has `set`, as there is no other way to fill a vector.
FEATURES: dict[str, str] = {op: kind.meaning for op, kind in KINDS.items() if op != "set"} | {
    "changed": "`or_assign`, `and_assign` and `subtract_assign` can say whether `a` changed",
    "aliased": "one vector can be several operands of a step",
    "sparse": "a high bit costs no more than a low one; otherwise only a few short programs "
    f"go beyond bit {DENSE_BITS - 1}",
}


class Program(Case, frozen=True):
    """Steps over a number of vectors, which all start empty."""

    #: LLVM's template argument. It affects no result, so other libraries may ignore it.
    element_size: Annotated[int, Meta(ge=1, le=MAX_ELEMENT_SIZE)]
    vectors: Annotated[int, Meta(ge=1, le=MAX_VECTORS)]
    steps: tuple[Step, ...]

    def __post_init__(self) -> None:
        vectors = self.vectors
        for step in self.steps:
            _, spellings, operands, takes_bit, is_run, _, reports_change = KINDS[step.op]
            if not (
                0 <= step.a < vectors
                and (0 <= step.b < vectors if operands > 1 else step.b == UNUSED)
                and (0 <= step.c < vectors if operands > 2 else step.c == UNUSED)
            ):
                raise ValueError(f"{step} must name {operands} of the {vectors} vectors")
            if not (0 <= step.bit <= MAX_BIT if takes_bit else step.bit == UNUSED):
                raise ValueError(f"{step} takes {'a 32-bit index' if takes_bit else 'no bit'}")
            if is_run and not (step.count > 0 and step.stride and 0 <= step.bits[-1] <= MAX_BIT):
                raise ValueError(f"{step} needs a count and a stride that stay within 32 bits")
            if (
                step.overload >= len(spellings)
                or step.changed > reports_change
                or (step.count and not is_run)
            ):
                raise ValueError(f"{step} has a field that does not apply to it")

    @cached_property
    def modelled(self) -> list[Result]:
        """The result of each step according to `set`, or None where there is none to judge."""
        sets = SetModel(self.vectors).sets
        return [MEANINGS[step.op](sets, step) for step in self.steps]

    @cached_property
    def _bits_named(self) -> set[int]:
        """The bits of single steps, and the ends of runs."""
        ends = {step.bits[-1] for step in self.steps if step.count}
        return ({step.bit for step in self.steps} | ends) - {UNUSED}

    @cached_property
    def _features(self) -> frozenset[str]:
        highest = self.extents()["bit"]
        lowest = min(self._bits_named, default=0)
        holds = {
            "changed": any(step.changed for step in self.steps),
            "aliased": any(step.aliased for step in self.steps if step.b != UNUSED),
            "overload": any(step.overload for step in self.steps),
            "sparse": highest >= DENSE_BITS and len(self.steps) > DENSE_STEPS,
            "far-bit": highest >= DENSE_BITS,
            "greatest-int": 2**31 - 1 in self._bits_named,
            "high-bit": highest >= 2**31,
            "several-elements": lowest // self.element_size != highest // self.element_size,
            "other-element-size": self.element_size != DEFAULT_ELEMENT_SIZE,
        }
        ops = {step.op for step in self.steps} - {"set"}
        return frozenset([*ops, *(name for name, present in holds.items() if present)])

    def features(self) -> frozenset[str]:
        return self._features

    def census(self) -> Iterable[str]:
        return (self._features - {"other-element-size"}) | {f"element-size-{self.element_size}"}

    def extents(self) -> Mapping[str, int]:
        return {"bit": max(self._bits_named, default=0)}

    def size(self) -> int:
        return len(self.steps)

    def show(self) -> str:
        names = ", ".join(f"v{number}" for number in range(self.vectors))
        lines = [f"SparseBitVector<{self.element_size}> {names}", *map(Step.show, self.steps)]
        return "".join(f"{line};\n" for line in lines)
