"""Numbers, aimed at the edges of their types and of their written forms."""

from functools import cache, lru_cache
from typing import Final

from llconform.reference.ir.model import (
    DOUBLE,
    PPC_FP128,
    X86_FP80,
    ConstantFloat,
    ConstantInt,
    FloatType,
    IntType,
    floats,
)
from llconform.strategies.choices import Choices

_SMALL: Final = (0, 1, 2, -1, 3, 4, 7, 8, 10, 42, 100, 255, -2, -128)
#: Some have an exact form in six digits, and some only seem to.
_DECIMALS: Final[tuple[float, ...]] = (
    0.0,
    1.0,
    -1.0,
    0.5,
    1.5,
    100.0,
    0.1,
    1e10,
    1e23,
    123456.0,
    1234567.0,
    2.5e-10,
)


@lru_cache(maxsize=64)
def _small_integers(type: IntType) -> list[ConstantInt]:
    return [ConstantInt(type, number) for number in _SMALL]


@cache
def _decimals(type: FloatType) -> list[ConstantFloat]:
    patterns = [floats.narrow_from_double(type, floats.double_to_bits(each)) for each in _DECIMALS]
    return [ConstantFloat(type, bits) for bits in patterns if bits is not None]


def integer(choices: Choices, type: IntType) -> ConstantInt:
    if not choices.chance(0.3 if type.bits <= 64 else 0.7):
        return choices.pick(_small_integers(type))
    if choices.chance(0.3):
        return ConstantInt(type, choices.bits(type.bits))
    # Next to a power of two: often the sign bit, or where a machine word or a double runs out.
    power = choices.pick((type.bits - 1, type.bits - 1, 31, 32, 53, 63, 64)) % type.bits
    return ConstantInt(type, (1 << power) + choices.pick((0, -1, 1)))


def floating_point(choices: Choices, type: FloatType) -> ConstantFloat:
    if type.bits <= 64 and not choices.chance(0.5):
        return choices.pick(_decimals(type))
    if type is PPC_FP128:
        high = _float_bits(choices, DOUBLE)
        sign, exponent, _ = floats.split(DOUBLE, high)
        has_room = 100 < exponent < 2000 and choices.chance(0.5)
        low = floats.join(DOUBLE, sign, exponent - 60, choices.bits(52)) if has_room else 0
        return ConstantFloat(type, low << 64 | high)
    return ConstantFloat(type, _float_bits(choices, type))


def _float_bits(choices: Choices, type: FloatType) -> int:
    top = (1 << type.exponent_bits) - 1
    width = type.significand_bits - (type is X86_FP80)
    exponent = choices.pick((top >> 1, 0, top, top, 1, top - 1, choices.below(top)))
    fraction = choices.pick((0, 0, 1, 1 << (width - 1), (1 << width) - 1, choices.bits(width)))
    if type is X86_FP80 and exponent:
        fraction |= 1 << width  # Its integer bit is stored, and LLVM corrects a wrong one.
    return floats.join(type, choices.chance(0.3), exponent, fraction)
