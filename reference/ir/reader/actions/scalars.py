"""Numbers, flags and keywords that many rules take."""

from collections.abc import Mapping, Sequence
from typing import Final, TypeVar

from llconform.reference.ir.model.opcodes import FAST_MATH_FLAGS, NO_FLAGS, OPCODES
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.tokens import Name, Number, Token, Word

T = TypeVar("T")

_REPEATABLE_FLAGS: Final = (*FAST_MATH_FLAGS, "fast")


def as_word(label: Name) -> Word:
    """A label that is a number, where only a word has a meaning, is just an unknown word."""
    return Token(label.type, str(label.value), label.position)


def unsigned(number: Number, bits: int = 32) -> int:
    """LLVM refuses a number that 32 bits cannot hold, but saturates at 64."""
    if number.value < 0 or (bits < 64 and number.value >> bits):
        raise InvalidError(f"expected an unsigned {bits}-bit integer", number.position)
    return min(number.value, (1 << bits) - 1)


def power_of_two(reading: Reading, number: Number) -> int:
    """An alignment."""
    alignment, exponent = number.value, 32 if reading.version >= 14 else 29
    if not 0 < alignment <= 1 << exponent or alignment & (alignment - 1):
        raise InvalidError(
            f"an alignment is a power of two, up to 2^{exponent}",
            number.position,
            rule="access.alignment",
        )
    return alignment


def choice(word: Word, choices: Mapping[str, T], what: str) -> T:
    if word.value not in choices:
        raise InvalidError(f"'{word.value}' is not {what}", word.position)
    return choices[word.value]


def flags_of(reading: Reading, opcode: str, words: Sequence[Word] | None) -> frozenset[str]:
    if words is None:
        return NO_FLAGS
    allowed = OPCODES[opcode].flags
    repeats = opcode == "getelementptr" and reading.version >= 19
    flags: set[str] = set()
    for word in words:
        meant = FAST_MATH_FLAGS if word.value == "fast" else (word.value,)
        if meant[0] not in allowed:
            raise InvalidError(f"'{opcode}' has no flag '{word.value}'", word.position)
        if reading.version not in allowed[meant[0]]:
            reading.require_version(allowed[meant[0]], f"'{opcode} {word.value}'", word.position)
        if word.value in flags:
            require(repeats or word.value in _REPEATABLE_FLAGS, "repeated flag", word.position)
        flags.update(meant)
    return frozenset(flags - {"nusw"} if "inbounds" in flags else flags)
