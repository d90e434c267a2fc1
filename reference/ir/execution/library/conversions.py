"""Reading integers from strings, and formatting text into them, as far as passes fold that."""

import re
from itertools import takewhile
from string import ascii_lowercase, digits
from typing import Final

from llconform.reference.ir.execution import access
from llconform.reference.ir.execution.c_functions import library
from llconform.reference.ir.execution.encoding import encode
from llconform.reference.ir.execution.library.strings import c_string, moved, require_apart, write
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.stops import Declined
from llconform.reference.ir.execution.values import Datum, Scalar
from llconform.reference.ir.layout.offsets import signed, unsigned
from llconform.reference.ir.model import Call, IntType, PointerType

_DIGITS: Final = (digits + ascii_lowercase).encode()
_START: Final = re.compile(rb"\s*([-+]?)")


def _number(text: bytes, base: Scalar) -> tuple[int, int]:
    """The number at the start, and where it ends. Libraries differ on what is declined."""
    start = _START.match(text)
    assert start is not None
    at, text = start.end(), text.lower()
    if not isinstance(base, int) or base == 1 or base > len(_DIGITS):
        raise Declined
    if base in (0, 2) and text.startswith(b"0b", at):
        raise Declined
    if base in (0, 16) and text.startswith(b"0x", at):
        base, at = 16, at + 2
    base = base or (8 if text.startswith(b"0", at) else 10)
    found = bytes(takewhile(_DIGITS[:base].__contains__, text[at:]))
    if not found:
        raise Declined
    return int(start[1] + found, base), at + len(found)


def _enter(signature: str, *names: str, is_signed: bool) -> None:
    @library(signature, *names)
    def to_integer(frame: Frame, op: Call, text: Scalar, end: Scalar = 0, base: Scalar = 10) -> int:
        """The number, if it fits. Unless `end` is null, it is set to what follows."""
        number, length = _number(c_string(frame, op, 0, text), base)
        bits = op.type.primitive_bits
        if signed(number, bits) != number if is_signed else abs(number) >> bits:
            raise Declined
        if end != 0:
            type = op.operands[0].type
            data = encode(type, moved(text, length), frame.layout)
            align = frame.layout.abi_alignment(type)
            place = access.locate(frame, op.operands[1].type, end, len(data), align)
            access.store(frame, op, place, data)
        return unsigned(number, bits)


_enter("ip", "atoi", "atol", "atoll", is_signed=True)
_enter("ippi", "strtol", "strtoll", is_signed=True)
_enter("ippi", "strtoul", "strtoull", is_signed=False)


def _print(
    frame: Frame, op: Call, index: int, arguments: tuple[Scalar, ...], size: int | None
) -> int:
    """Write at most `size` bytes, terminator included. The format is the argument at `index`."""
    to, form = arguments[0], c_string(frame, op, index, arguments[index])
    rest = arguments[index + 1 :]
    type = op.operands[index + 1].type if rest else None
    if b"%" not in form:
        text, source = form, arguments[index]
    elif form == b"%s" and isinstance(type, PointerType):
        text, source = c_string(frame, op, index + 1, rest[0]), rest[0]
    elif form == b"%c" and isinstance(type, IntType) and isinstance(rest[0], int):
        text, source = bytes([rest[0] & 0xFF]), 0
    else:
        raise Declined
    if size != 0:
        data = text[: size and size - 1] + b"\0"
        require_apart(to, source, len(data))
        write(frame, op, to, data)
    return unsigned(len(text), op.type.primitive_bits)


@library("ipp+", "sprintf", "siprintf", "__small_sprintf")
def sprintf(frame: Frame, op: Call, *arguments: Scalar) -> Datum:
    """The text of a format with no conversion, or of `%s` or `%c`. Gives its length."""
    return _print(frame, op, 1, arguments, None)


@library("ipip+", "snprintf")
def snprintf(frame: Frame, op: Call, *arguments: Scalar) -> Datum:
    """The same, cut to a size. POSIX makes one beyond `INT_MAX` an error, and C does not."""
    size = arguments[1]
    if not isinstance(size, int) or size >> (op.type.primitive_bits - 1):
        raise Declined
    return _print(frame, op, 2, arguments, size)
