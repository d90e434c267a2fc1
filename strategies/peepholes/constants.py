"""Constants that bear some relation to those that a function has: rewrites turn on that."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from typing import Final, cast

from llconform.reference.ir.execution import reals
from llconform.reference.ir.model import (
    PPC_FP128,
    Constant,
    ConstantAggregate,
    ConstantFloat,
    ConstantInt,
    FloatType,
    IntType,
    Poison,
    Type,
    Undef,
    Value,
    VectorType,
    aggregate,
    null_value,
    splat,
)
from llconform.strategies import numbers
from llconform.strategies.choices import Choices

_USUAL_FLOATS: Final = (0, 0, 0, 0, 1, 1, 2, Fraction(1, 2), 3, 255)


@cache
def _usual_floats(type: FloatType) -> list[int]:
    magnitudes = [reals.rounded(type, reals.exact(each)) for each in _USUAL_FLOATS]
    magnitudes += [reals.infinity(type)] * 2 + [reals.quiet_nan(type)]
    return [each | sign << (type.bits - 1) for sign in (0, 1) for each in magnitudes]


def is_number(type: Type) -> bool:
    """Whether it is an integer or a float, or a vector of them."""
    return isinstance(type.scalar, IntType | FloatType) and type.scalar is not PPC_FP128


class Constants:
    def __init__(self, choices: Choices, operands: Iterable[Value] = ()) -> None:
        self._choices = choices
        #: How likely a new vector is to have a lane that is poison or `undef`.
        self.odd_lane_rate = 0.15
        self._integers: list[int] = []
        self._floats: list[ConstantFloat] = []
        for operand in operands:
            for each in operand.operands if isinstance(operand, ConstantAggregate) else (operand,):
                if isinstance(each, ConstantInt):
                    self._integers.append(each.signed)
                elif isinstance(each, ConstantFloat):
                    self._floats.append(each)

    def of(self, type: Type) -> Constant:
        """Vectors are mostly splats. A type that holds no numbers gets its zero."""
        if not is_number(type):
            return null_value(type)
        if not isinstance(type, VectorType):
            return self._scalar(type)
        if type.scalable or self._choices.chance(0.6):
            return self.with_odd_lane(splat(type, self._scalar(type.element)), self.odd_lane_rate)
        lanes = [self._scalar(type.element) for _ in range(type.count)]
        return self.with_odd_lane(aggregate(type, lanes), self.odd_lane_rate)

    def exactly(self, type: Type, number: int) -> Constant:
        """An integer, or the bits of a float, in every lane but perhaps a poison one."""
        scalar = type.scalar
        self._integers += [number] * isinstance(scalar, IntType)
        lane = (
            ConstantInt(scalar, number)
            if isinstance(scalar, IntType)
            else ConstantFloat(cast(FloatType, scalar), number)
        )
        if not isinstance(type, VectorType):
            return lane
        return self.with_odd_lane(splat(type, lane), self.odd_lane_rate / 2)

    def note(self, integer: int) -> int:
        """Later constants may be related to it."""
        self._integers.append(integer)
        return integer

    def known(self, scalar: Type) -> list[int]:
        """All the integers so far, or the bits of the floats of that type."""
        if isinstance(scalar, IntType):
            return self._integers
        return [each.bits for each in self._floats if each.type is scalar]

    def indefinite(self, type: Type) -> Constant:
        return Undef(type) if self._choices.chance(0.35) else Poison(type)

    def with_odd_lane(self, vector: Constant, probability: float = 1) -> Constant:
        """With poison or `undef` in one lane."""
        if not self._choices.chance(probability) or not (lanes := lanes_of(vector)):
            return vector
        lanes[self._choices.below(len(lanes))] = self.indefinite(vector.type.scalar)
        return aggregate(vector.type, lanes)

    def near(self, old: Constant) -> Constant:
        """Another constant of its type. Of a vector, one lane or all may change."""
        choices = self._choices
        if lanes := lanes_of(old):
            place = choices.below(len(lanes))
            changed, new = lanes[place], self.near(lanes[place])
            if choices.chance(0.5):
                lanes = [new if each is changed else each for each in lanes]
            lanes[place] = new
            return aggregate(old.type, lanes)
        if isinstance(old, ConstantInt) and choices.chance(0.55):
            return ConstantInt(old.type, self._derived(old.signed, old.type.bits))
        if isinstance(old, ConstantFloat) and old.type is not PPC_FP128 and choices.chance(0.35):
            return ConstantFloat(old.type, old.bits ^ 1 << (old.type.bits - 1))
        return self.of(old.type)

    def integer(self, bits: int) -> int:
        choices = self._choices
        if self._integers and choices.chance(0.45):
            known = choices.pick(self._integers)
            return known if choices.chance(0.35) else self._derived(known, bits)
        power = 1 << choices.below(bits)
        match choices.below(8):
            case 0 | 1 | 2:
                return choices.pick((0, 1, -1, 2, 0, 1, -1, 3))
            case 3 | 4:
                return choices.pick((power, power, power - 1, -power, ~power))
            case 5:
                return choices.pick(numbers.integer_boundaries(bits))
        return numbers.integer(choices, bits)

    def _derived(self, a: int, bits: int) -> int:
        choices = self._choices
        if choices.chance(0.4):
            return a + choices.pick((1, -1))
        b = choices.pick(self._integers) if self._integers else 1
        sign, power, ones = 1 << (bits - 1), 1 << a % bits, (1 << bits) - 1
        return choices.pick(
            (
                *(-a, ~a, -a, ~a, a ^ sign, a * 2, a >> 1, bits - a, bits - 1 - a, sign - 1 - a),
                *(power, power - 1, -power, ones >> a % bits, (a & ones).bit_length() - 1),
                *(a + b, a - b, a ^ b, a & b, a | b, a * b, a << b % bits, a >> b % bits),
            )
        )

    def _scalar(self, type: Type) -> Constant:
        choices = self._choices
        if isinstance(type, IntType):
            integer = ConstantInt(type, self.integer(type.bits))
            self._integers.append(integer.signed)
            return integer
        assert isinstance(type, FloatType)
        if (known := self.known(type)) and choices.chance(0.3):
            bits = choices.pick(known) ^ choices.chance(0.4) << (type.bits - 1)
        elif choices.chance(0.75):
            bits = choices.pick(_usual_floats(type))
        else:
            bits = numbers.floating_point(choices, type)
        self._floats.append(ConstantFloat(type, bits))
        return self._floats[-1]


def lanes_of(value: Value) -> list[Constant]:
    """Those of a constant vector of fixed length. Anything else has none."""
    type = value.type
    if not (isinstance(type, VectorType) and isinstance(value, Constant)) or type.scalable:
        return []
    lanes = [value.element(index) for index in range(type.count)]
    return [] if None in lanes else cast(list[Constant], lanes)
