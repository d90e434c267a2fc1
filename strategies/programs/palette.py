"""The few types that one program works with, so that its values often meet."""

from collections.abc import Collection
from typing import Final

from llconform.reference.ir.model import (
    BFLOAT,
    DOUBLE,
    FLOAT,
    FP128,
    HALF,
    I8,
    I16,
    I32,
    I64,
    X86_FP80,
    ArrayType,
    FloatType,
    IntType,
    StructType,
    Type,
    VectorType,
)
from llconform.strategies.choices import Choices

USUAL_INTEGERS: Final = (I32, I64, I8, I16)
_ODD_WIDTHS: Final = (7, 24, 33, 3, 9, 17, 31, 48, 63, 2, 5, 12)
_WIDE_WIDTHS: Final = (128, 65, 96, 127, 129, 256)
_EXOTIC_FLOATS: Final = (HALF, FP128, X86_FP80, BFLOAT)


class Palette:
    def __init__(self, choices: Choices, features: Collection[str]) -> None:
        self._choices = choices
        self._vector_chance = 0.3
        #: The type of the result, of counters and of indices.
        self.word = choices.pick((I32, I64))
        self.integers = [self.word, *(choices.pick(USUAL_INTEGERS) for _ in choices.repeat(1, 2))]
        if "odd-integer" in features:
            self.integers.append(IntType(choices.pick(_ODD_WIDTHS)))
        if "wide-integer" in features:
            self.integers.append(IntType(choices.pick(_WIDE_WIDTHS)))
        self.floats: list[FloatType] = []
        if "float" in features:
            self.floats += choices.pick(((DOUBLE,), (FLOAT,), (FLOAT, DOUBLE)))
        if "exotic-float" in features:
            self.floats.append(choices.pick(_EXOTIC_FLOATS))
        self.lanes = choices.pick((2, 4, 3, 8, 1)) if "vector" in features else 0
        if self.lanes == 1 and "odd-integer" in features:  # LLVM's back end miscompiles these.
            self.lanes = 2
        self.aggregates = [self.compound(2)] if "aggregate" in features else []

    def insist_on(self, features: Collection[str]) -> None:
        """Use none but the types that these features bring."""
        kinds = {"odd-integer": _ODD_WIDTHS, "wide-integer": _WIDE_WIDTHS}
        if widths := [bits for kind in kinds if kind in features for bits in kinds[kind]]:
            # A width that is a power of two would hide the usual mistakes with these types.
            self.integers = [IntType(self._choices.pick([n for n in widths if n & (n - 1)]))]
        if "exotic-float" in features:
            self.floats = self.floats[-1:]
        if "vector" in features:
            self._vector_chance = 1

    def scalar(self) -> Type:
        return self._choices.pick((*self.integers, *self.floats))

    def shaped(self, scalar: Type) -> Type:
        """`scalar`, or now and then a vector of it."""
        is_vector = self.lanes and self._choices.chance(self._vector_chance)
        return self.vector(scalar) if is_vector else scalar

    def vector(self, scalar: Type | None = None) -> VectorType:
        return VectorType(scalar or self.scalar(), self.lanes)

    def integer(self) -> Type:
        """An integer type, or a vector of one."""
        return self.shaped(self._choices.pick(self.integers))

    def float(self) -> Type:
        """A floating-point type, or a vector of one."""
        return self.shaped(self._choices.pick(self.floats))

    def any(self) -> Type:
        if self.aggregates and self._choices.chance(0.15):
            return self._choices.pick(self.aggregates)
        return self.shaped(self.scalar())

    def compound(self, depth: int) -> Type:
        """A small array or struct, nested at most `depth` deep."""
        choices = self._choices

        def element() -> Type:
            nests = depth > 1 and choices.chance(0.4)
            return self.compound(depth - 1) if nests else self.shaped(self.scalar())

        if choices.chance(0.6):
            return StructType([element() for _ in choices.repeat(1, 3)], choices.chance(0.2))
        return ArrayType(element(), choices.between(1, 3))
