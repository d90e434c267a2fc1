"""Numbers to try: the usual boundaries, and what the two functions' own constants suggest."""

from enum import Enum, auto
from itertools import islice
from typing import Final

from llconform.reference.ir.execution import reals
from llconform.reference.ir.execution.values import ones
from llconform.reference.ir.model import (
    PPC_FP128,
    ConstantFloat,
    ConstantInt,
    FloatType,
    IntRange,
    Type,
)
from llconform.strategies import numbers
from llconform.strategies.choices import Choices
from llconform.strategies.inputs.pairs import Pair
from llconform.strategies.inputs.uses import constants_used_by

_MOST_CONSTANTS: Final = 64


class Spread(Enum):
    """How far the numbers of one input range. Indices and trip counts have to be small."""

    MOSTLY_ZERO = auto()
    TINY = auto()
    SMALL = auto()
    WIDE = auto()


class Scalars:
    def __init__(self, pair: Pair, choices: Choices) -> None:
        self._choices = choices
        constants = dict.fromkeys(
            each
            for function in (pair.source, pair.target)
            for each in islice(constants_used_by(function), 16 * _MOST_CONSTANTS)
        )
        bounds = (
            each.keywords.get("range")
            for function in (pair.source, pair.target)
            for each in (function.attributes.result, *function.attributes.parameters)
        )
        integers = [each.signed for each in constants if isinstance(each, ConstantInt)]
        ends = [
            x for each in bounds if isinstance(each, IntRange) for x in (each.lower, each.upper)
        ]
        self.integers = list(dict.fromkeys(ends + integers))[:_MOST_CONSTANTS]
        self._floats = [
            reals.to_real(each.type, each.bits)
            for each in constants
            if isinstance(each, ConstantFloat)
            and reals.is_ordinary(each.type, each.bits)
            and not reals.is_nan(each.type, each.bits)
        ][:_MOST_CONSTANTS]

    def draw(self, type: Type, spread: Spread) -> int:
        """The bits of an integer or a float."""
        if type is PPC_FP128:
            return 0
        if isinstance(type, FloatType):
            return self._float(type, spread)
        return self._integer(type.primitive_bits, spread) & ones(type.primitive_bits)

    def _integer(self, bits: int, spread: Spread) -> int:
        choices = self._choices
        if spread is Spread.MOSTLY_ZERO:
            return int(choices.chance(0.1))
        if spread is Spread.TINY:
            return choices.below(4)
        if spread is Spread.SMALL:
            return choices.pick((choices.below(10), choices.below(70), choices.below(20) - 4))
        if not self.integers or choices.chance(0.6):
            return numbers.integer(choices, bits)
        a, b = choices.pick(self.integers), choices.pick(self.integers)
        sign, power = 1 << (bits - 1), 1 << a % bits
        derived = (a, a, a, a, -a, ~a, a + b, a - b, a ^ b, sign - a, sign + a, power, -power)
        quotients = (sign // a, 2 * sign // a, a * choices.below(8)) if a else ()
        return choices.pick(derived + quotients) + choices.pick((0, 0, 0, 1, -1))

    def _float(self, type: FloatType, spread: Spread) -> int:
        choices = self._choices
        if spread is not Spread.WIDE:
            return reals.rounded(type, reals.exact(self._integer(8, spread)))
        if self._floats and choices.chance(0.3):
            bits = reals.rounded(type, choices.pick(self._floats))
            near = (bits + choices.pick((0, 0, 1, -1))) & ones(type.bits)
            return near ^ choices.chance(0.2) << (type.bits - 1)
        if choices.chance(0.3):
            infinity, nan = reals.infinity(type), reals.quiet_nan(type)
            special = choices.pick((0, 0, infinity, infinity, nan, nan, nan | 1, infinity | 1))
            return special | choices.below(2) << (type.bits - 1)
        return numbers.floating_point(choices, type)
