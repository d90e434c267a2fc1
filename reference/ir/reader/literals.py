"""What the spelling of a name, string or number stands for."""

import re
from decimal import Decimal
from typing import Final, NamedTuple

from llconform.reference.ir.model import floats
from llconform.reference.ir.model.types import (
    BFLOAT,
    DOUBLE,
    FP128,
    HALF,
    MAX_INT_BITS,
    PPC_FP128,
    X86_FP80,
    FloatType,
    IntType,
)
from llconform.reference.ir.model.values import from_bytes, to_bytes
from llconform.reference.ir.reader.errors import require
from llconform.reference.ir.reader.limits import MAX_INTEGER_DIGITS, refuse_past

_ESCAPE: Final = re.compile(rb"\\(\\|[0-9a-fA-F]{2})")
_FORMATS: Final = {"H": HALF, "R": BFLOAT, "K": X86_FP80, "L": FP128, "M": PPC_FP128}
_WORD_DIGITS: Final = 16


class FloatLiteral(NamedTuple):
    type: FloatType
    bits: int


def unescaped(text: str) -> str:
    r"""`\\` and `\XX` are one byte each. Any other backslash is itself."""
    if "\\" not in text:
        return text
    return from_bytes(_ESCAPE.sub(_escaped_byte, to_bytes(text)))


def _escaped_byte(escape: re.Match[bytes]) -> bytes:
    return b"\\" if escape[1] == b"\\" else bytes((int(escape[1], 16),))


def name(text: str) -> str | int:
    """A name, or the number of an unnamed value."""
    if text[0] != '"':
        return slot(text) if text.isdigit() else text
    text = unescaped(text[1:-1])
    require("\0" not in text, "a name cannot contain a null byte")
    return text


def slot(text: str) -> int:
    number = decimal(text)
    require(number < 1 << 32, "this number is too large for an unnamed value")
    return number


def decimal(text: str) -> int:
    if len(text) < 100:
        return int(text)
    refuse_past(MAX_INTEGER_DIGITS, len(text.removeprefix("-")), "digits in an integer")
    return int(Decimal(text))  # `int` refuses thousands of digits.


def hexadecimal(text: str) -> int:
    """`u0x...` or `s0x...`, whose highest set bit is its sign."""
    digits = text[3:]
    refuse_past(MAX_INTEGER_DIGITS, len(digits), "digits in an integer")
    number = int(digits, 16)
    return number - (1 << number.bit_length()) if text[0] == "s" and number else number


def integer_type(width: str) -> IntType:
    bits = decimal(width)
    require(
        1 <= bits <= 2 * MAX_INT_BITS - 1,
        "the width of this integer type is out of range",
        rule="type.well-formed",
    )
    return IntType(bits)


def decimal_float(text: str) -> FloatLiteral:
    return FloatLiteral(DOUBLE, floats.double_to_bits(float(text)))


def hexadecimal_float(text: str) -> FloatLiteral:
    """The bits of a `double`, or of the format that a letter names."""
    type = _FORMATS.get(text[0], DOUBLE)
    digits = text if type is DOUBLE else text[1:]
    if type is X86_FP80:
        return FloatLiteral(type, _canonical_fp80(_word(digits[:4]) << 64 | _word(digits[4:])))
    if type.bits == 128:  # The low word comes first, unless there is less than a word.
        split = _WORD_DIGITS if len(digits) >= _WORD_DIGITS else 0
        return FloatLiteral(type, _word(digits[split:]) << 64 | _word(digits[:split]))
    return FloatLiteral(type, _word(digits[-_WORD_DIGITS:]))


def _canonical_fp80(bits: int) -> int:
    """The stored integer bit should be set just when the exponent is not zero."""
    sign, exponent, significand = floats.split(X86_FP80, bits)
    if significand >> 63:
        exponent = exponent or 1
    elif exponent:
        exponent = (1 << X86_FP80.exponent_bits) - 1  # It is not a number.
    return floats.join(X86_FP80, sign, exponent, significand)


def _word(digits: str) -> int:
    return int(digits[:_WORD_DIGITS] or "0", 16)
