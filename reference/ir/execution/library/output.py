"""Writing to streams. Passes exchange these calls, so what is observed is the text."""

import re
from typing import Final

from llconform.reference.ir.execution.c_functions import library
from llconform.reference.ir.execution.library.strings import c_string, known_bytes
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.outside.calls import record_library_call
from llconform.reference.ir.execution.rules import require_known
from llconform.reference.ir.execution.stops import Undecided
from llconform.reference.ir.execution.values import Datum, Scalar, ones
from llconform.reference.ir.model import Call

_STANDARD_OUTPUT: Final = ()


def _emit(frame: Frame, stream: Datum, text: bytes) -> None:
    if text:
        record_library_call(frame.machine, "fwrite", (stream, len(text), tuple(text)))


def _formatted(
    frame: Frame, op: Call, stream: Datum, index: int, arguments: tuple[Scalar, ...]
) -> Datum:
    """`arguments` start with the format, which is the call's operand at `index`."""
    form, rest = c_string(frame, op, index, arguments[0]), arguments[1:]
    if b"%" not in form.replace(b"%%", b""):
        text = form.replace(b"%%", b"%")
    elif form in (b"%s", b"%s\n") and rest:
        text = c_string(frame, op, index + 1, rest[0]) + form[2:]
    elif form == b"%c" and rest and isinstance(rest[0], int):
        text = bytes([rest[0] & 0xFF])
    else:
        if b"n" in _conversions(form):
            raise Undecided("printf with %n is not modelled")
        record_library_call(frame.machine, "fprintf", (stream, tuple(form), *rest))
        return len(form) & ones(op.type.primitive_bits)
    _emit(frame, stream, text)
    return len(text) & ones(op.type.primitive_bits)


def _conversions(form: bytes) -> list[bytes]:
    return re.findall(rb"%[-+ #\d.*$hlLjzt]*(.)", form)


@library("ip+", "printf", "iprintf", "__small_printf")
def printf(frame: Frame, op: Call, *arguments: Scalar) -> Datum:
    """Write the text that a format gives."""
    return _formatted(frame, op, _STANDARD_OUTPUT, 0, arguments)


@library("ipp+", "fprintf", "fiprintf", "__small_fprintf")
def fprintf(frame: Frame, op: Call, stream: Scalar, *arguments: Scalar) -> Datum:
    """The same, to a stream."""
    return _formatted(frame, op, stream, 1, arguments)


@library("ip", "puts")
def puts(frame: Frame, op: Call, text: Scalar) -> Datum:
    """Write a string and a newline."""
    _emit(frame, _STANDARD_OUTPUT, c_string(frame, op, 0, text) + b"\n")
    return 1


@library("ipp", "fputs")
def fputs(frame: Frame, op: Call, text: Scalar, stream: Scalar) -> Datum:
    """Write a string."""
    _emit(frame, stream, c_string(frame, op, 0, text))
    return 1


@library("ii", "putchar")
@library("iip", "fputc", "putc")
def fputc(frame: Frame, op: Call, character: Scalar, stream: Datum = _STANDARD_OUTPUT) -> Datum:
    """Write one byte."""
    byte = require_known(character, "a character") & 0xFF
    _emit(frame, stream, bytes([byte]))
    return byte & ones(op.type.primitive_bits)


@library("ipiip", "fwrite")
def fwrite(
    frame: Frame, op: Call, block: Scalar, size: Scalar, count: Scalar, stream: Scalar
) -> Datum:
    """Write so many elements."""
    total = require_known(size, "a length") * require_known(count, "a length")
    _emit(frame, stream, known_bytes(frame, op, 0, block, total))
    return count if total else 0
