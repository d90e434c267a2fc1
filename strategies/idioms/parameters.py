"""The parameters of an idiom's function, and inputs that suit them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, TypeAlias

from llconform.reference.ir.execution import POISON, Argument, Buffer, Datum, Reference
from llconform.reference.ir.execution.inputs import UNDEF
from llconform.reference.ir.execution.values import ones
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import FloatType, Type, Value, VectorType
from llconform.strategies import numbers
from llconform.strategies.choices import Choices
from llconform.strategies.peepholes.constants import Constants

#: An array that another may point into is longer by so many elements.
SLACK: Final = 4
_DISTINCT_ELEMENTS: Final = 7
_BLURS: Final[tuple[Argument, ...]] = (POISON, POISON, UNDEF)


@dataclass(frozen=True, slots=True)
class Number:
    #: It stands for the argument until the function's type is known.
    value: Value
    #: The least and the greatest that it may be, if the idiom is defined only then.
    bounds: tuple[int, int] | None = None
    is_noundef: bool = False


@dataclass(frozen=True, slots=True)
class Array:
    value: Value
    element: Type
    count: int
    align: int
    #: Whether it may share its object with another such array.
    may_overlap: bool


Parameter: TypeAlias = Number | Array


@dataclass
class InputDrawer:
    choices: Choices
    layout: DataLayout
    parameters: Sequence[Parameter]
    #: The function's rewrites go wrong near them.
    constants: Constants
    #: The chance of a float that is a small number. A loop over NaNs leaves too much open to judge.
    plain_floats: float

    def draw(self, *, is_definite: bool) -> list[Argument]:
        """Unless it is definite, a number or a lane is poison or `undef`."""
        drawn: dict[Type, list[int]] = {}
        arguments: list[Argument] = []
        for each in self.parameters:
            if isinstance(each, Array):
                arguments.append(self._overlapping(each, arguments) or self._buffer(each))
            elif each.bounds:
                least, most = each.bounds
                arguments.append(self.choices.between(self.choices.pick((least, most // 2)), most))
            else:
                arguments.append(self._number(each.value.type, drawn))
        if not is_definite:
            self._blur(arguments)
        return arguments

    def _number(self, type: Type, drawn: dict[Type, list[int]]) -> Datum:
        if isinstance(type, VectorType):
            return tuple(self._number(type.element, drawn) for _ in range(type.count))
        earlier = drawn.setdefault(type, [])
        earlier.append(self._scalar(type, earlier))
        return earlier[-1]

    def _scalar(self, type: Type, earlier: Sequence[int]) -> int:
        choices, bits = self.choices, type.primitive_bits
        near = earlier if earlier and choices.chance(0.4) else self.constants.known(type)
        if isinstance(type, FloatType):
            if choices.chance(self.plain_floats):
                return choices.pick(numbers.plain_floats(type))
            if near and choices.chance(0.3):
                return choices.pick(near) ^ choices.chance(0.3) << (bits - 1)
            if choices.chance(0.7):
                return choices.pick(numbers.extremes(type)[1:]) ^ choices.chance(0.5) << (bits - 1)
            return choices.pick(numbers.float_boundaries(type))
        if near and choices.chance(0.35):
            return choices.pick(near) + choices.pick((0, 0, 1, -1)) & ones(bits)
        return numbers.integer(choices, bits)

    def _buffer(self, array: Array) -> Buffer:
        size, element = self.layout.alloc_size(array.element), array.element
        count = array.count + SLACK * array.may_overlap
        values = [self._scalar(element, ()) for _ in range(min(count, _DISTINCT_ELEMENTS))]
        words = [
            each.to_bytes(size, "big" if self.layout.big_endian else "little") for each in values
        ]
        return Buffer(b"".join(self.choices.several(words, count, count)), array.align)

    def _overlapping(self, array: Array, earlier: Sequence[Argument]) -> Reference | None:
        hosts = [
            index
            for index, (other, given) in enumerate(zip(self.parameters, earlier, strict=False))
            if isinstance(other, Array) and isinstance(given, Buffer) and other.may_overlap
            if other.element is array.element and other.count >= array.count
        ]
        if not (array.may_overlap and hosts and self.choices.chance(0.4)):
            return None
        offset = self.choices.pick((0, 0, 1, 1, 2, 3, SLACK)) * self.layout.alloc_size(
            array.element
        )
        return Reference(self.choices.pick(hosts), offset)

    def _blur(self, arguments: list[Argument]) -> None:
        places = [
            index
            for index, each in enumerate(self.parameters)
            if isinstance(each, Number) and not (each.bounds or each.is_noundef)
        ]
        if places:
            index, blur = self.choices.pick(places), self.choices.pick(_BLURS)
            if isinstance(lanes := arguments[index], tuple):
                lane = self.choices.below(len(lanes))
                arguments[index] = (*lanes[:lane], blur, *lanes[lane + 1 :])
            else:
                arguments[index] = blur
