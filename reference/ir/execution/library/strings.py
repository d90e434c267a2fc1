"""Strings and blocks of memory."""

from collections.abc import Sequence
from typing import cast

from llconform.reference.ir.execution import access
from llconform.reference.ir.execution.c_functions import library
from llconform.reference.ir.execution.choices import Choice
from llconform.reference.ir.execution.estimates import resized
from llconform.reference.ir.execution.intrinsics import transfers
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.memory import Byte
from llconform.reference.ir.execution.rules import require_known
from llconform.reference.ir.execution.stops import Declined, Undecided, UndefinedBehaviour
from llconform.reference.ir.execution.values import (
    POISON,
    Bits,
    Datum,
    Pointer,
    Scalar,
    UnknownKind,
    ones,
)
from llconform.reference.ir.model import Call, Compare, ConstantInt, IntType, ValueAsMetadata
from llconform.reference.ir.verifier.nodes import module_flags


def _read(frame: Frame, op: Call, index: int, pointer: Scalar, size: int) -> list[Byte]:
    return (
        access.load(frame, op, transfers.span(frame, op, index, pointer, size), size)
        if size
        else []
    )


def write(frame: Frame, op: Call, pointer: Scalar, data: Sequence[Byte], skip: int = 0) -> None:
    """Store at the call's first argument, or so many bytes after it."""
    if data:
        place = transfers.span(frame, op, 0, pointer, skip + len(data))
        access.store(frame, op, place.moved(skip), data)


def _known(data: Sequence[Byte]) -> bytes:
    if not all(isinstance(byte, int) for byte in data):
        raise Undecided("a string holds bytes that are not known")
    return bytes(cast(Sequence[int], data))


def known_bytes(frame: Frame, op: Call, index: int, pointer: Scalar, size: int) -> bytes:
    return _known(_read(frame, op, index, pointer, size))


def _until(
    frame: Frame, op: Call, index: int, pointer: Scalar, last: int, limit: int | None
) -> bytes:
    """The bytes up to and including the first that is `last`, or `limit` of them."""
    if limit == 0:
        return b""
    place = transfers.span(frame, op, index, pointer, 1)
    rest = place.allocation.contents[place.offset :]
    size = 1 + next(
        (at for at, byte in enumerate(rest) if byte == last or not isinstance(byte, int)), len(rest)
    )
    return known_bytes(frame, op, index, pointer, size if limit is None else min(size, limit))


def c_string(frame: Frame, op: Call, index: int, pointer: Scalar, *limit: Scalar) -> bytes:
    """The string at the call's argument, without its terminator."""
    most = _length(limit[0]) if limit else None
    return _until(frame, op, index, pointer, 0, most).removesuffix(b"\0")


def _length(value: Scalar) -> int:
    return require_known(value, "a length")


def _character(value: Scalar) -> int:
    return require_known(value, "a character") & 0xFF


def moved(pointer: Scalar, offset: int) -> Scalar:
    """Null for an offset of -1."""
    return 0 if offset < 0 else pointer.moved(offset) if isinstance(pointer, Pointer) else pointer


@library("ip", "strlen")
@library("ipi", "strnlen")
def strlen(frame: Frame, op: Call, text: Scalar, *limit: Scalar) -> Datum:
    """How many bytes come before the terminator."""
    return len(c_string(frame, op, 0, text, *limit)) & ones(op.type.primitive_bits)


@library("ip", "wcslen")
def wcslen(frame: Frame, op: Call, text: Scalar) -> Datum:
    """The same for wide characters, if the module says how wide they are."""
    flag = module_flags(frame.machine.program.module).get("wchar_size")
    if not isinstance(flag, ValueAsMetadata) or not isinstance(flag.value, ConstantInt):
        raise Declined
    size, length = flag.value.value, 0
    align = frame.layout.abi_alignment(IntType(8 * size))
    access.locate(frame, op.operands[0].type, text, size, align)
    while any(known_bytes(frame, op, 0, moved(text, length * size), size)):
        length += 1
    return length & ones(op.type.primitive_bits)


def _ordering(op: Call, left: bytes, right: bytes) -> Bits:
    """C fixes only the sign. If nothing but that is used, two magnitudes stand for all."""
    difference = next((a - b for a, b in zip(left, right, strict=False) if a != b), 0)
    if not difference:
        return 0
    every = ones(op.type.primitive_bits)
    options = tuple(dict.fromkeys(((1 if difference > 0 else -1) & every, difference & every)))
    only_sign = all(
        isinstance(user, Compare)
        and getattr(user.right, "is_null", False)
        and user.predicate[0] != "u"
        for user in op.users
    )
    if only_sign:
        return options[0]
    return Choice(
        options[0] & ~(every >> 1), every >> 1, UnknownKind.FIXED, options, is_complete=False
    )


@library("ipp", "strcmp")
@library("ippi", "strncmp")
def strcmp(frame: Frame, op: Call, left: Scalar, right: Scalar, *limit: Scalar) -> Datum:
    """Negative, zero or positive, as the first string is less, equal or greater."""
    texts = (c_string(frame, op, *each, *limit) + b"\0" for each in enumerate((left, right)))
    return _ordering(op, *texts)


@library("ippi", "memcmp")
def memcmp(frame: Frame, op: Call, left: Scalar, right: Scalar, length: Scalar) -> Datum:
    """The same for blocks, which must be there in full."""
    size = _length(length)
    first, second = _read(frame, op, 0, left, size), _read(frame, op, 1, right, size)
    for at, pair in enumerate(zip(first, second, strict=True)):
        if POISON in pair:
            return POISON
        if len(set(_known(pair))) > 1:
            if not all(isinstance(byte, int) for byte in (*first[at:], *second[at:])):
                frame.machine.dispute("memcmp is given bytes that are not defined")
            return _ordering(op, _known(pair[:1]), _known(pair[1:]))
    return 0


@library("ippi", "bcmp")
def bcmp(frame: Frame, op: Call, left: Scalar, right: Scalar, length: Scalar) -> Datum:
    """Zero if the blocks are equal, and otherwise any other number."""
    order = memcmp(frame, op, left, right, length)
    if not isinstance(order, Choice):
        return order
    every = ones(op.type.primitive_bits)
    options = tuple(dict.fromkeys((1, *order.options)))
    return Choice(0, every, UnknownKind.FIXED, options, is_complete=False)


@library("ppi", "strchr")
def strchr(frame: Frame, op: Call, text: Scalar, character: Scalar) -> Datum:
    """The first place of the character, which may be the terminator."""
    return moved(text, (c_string(frame, op, 0, text) + b"\0").find(_character(character)))


@library("ppi", "strrchr")
def strrchr(frame: Frame, op: Call, text: Scalar, character: Scalar) -> Datum:
    """Its last place."""
    return moved(text, (c_string(frame, op, 0, text) + b"\0").rfind(_character(character)))


@library("ppii", "memchr")
def memchr(frame: Frame, op: Call, block: Scalar, character: Scalar, length: Scalar) -> Datum:
    """The first place of the byte. Nothing after that is read."""
    byte = _character(character)
    return moved(block, _until(frame, op, 0, block, byte, _length(length)).find(byte))


@library("ppii", "memrchr")
def memrchr(frame: Frame, op: Call, block: Scalar, character: Scalar, length: Scalar) -> Datum:
    """Its last place."""
    data = known_bytes(frame, op, 0, block, _length(length))
    return moved(block, data.rfind(_character(character)))


@library("ppp", "strstr")
def strstr(frame: Frame, op: Call, text: Scalar, part: Scalar) -> Datum:
    """The first place of the second string in the first."""
    return moved(text, c_string(frame, op, 0, text).find(c_string(frame, op, 1, part)))


def _prefix(
    frame: Frame, op: Call, text: Scalar, members: Scalar, *, inside: bool
) -> tuple[int, int]:
    """The length of the prefix that is all inside the set or all outside, and of the whole."""
    whole, allowed = c_string(frame, op, 0, text), c_string(frame, op, 1, members)
    ends = (at for at, byte in enumerate(whole) if (byte in allowed) != inside)
    return next(ends, len(whole)), len(whole)


@library("ipp", "strspn")
def strspn(frame: Frame, op: Call, text: Scalar, members: Scalar) -> Datum:
    """How many bytes from the start are in the set."""
    return _prefix(frame, op, text, members, inside=True)[0]


@library("ipp", "strcspn")
def strcspn(frame: Frame, op: Call, text: Scalar, members: Scalar) -> Datum:
    """How many are not."""
    return _prefix(frame, op, text, members, inside=False)[0]


@library("ppp", "strpbrk")
def strpbrk(frame: Frame, op: Call, text: Scalar, members: Scalar) -> Datum:
    """The first place of any byte of the set."""
    length, whole = _prefix(frame, op, text, members, inside=False)
    return moved(text, length if length < whole else -1)


def require_apart(to: Scalar, source: Scalar, size: int) -> None:
    if transfers.overlap(to, source, size):
        raise UndefinedBehaviour("the ranges of a copy overlap")


@library("ppp", "stpcpy")
@library("pppi", "stpncpy")
def stpcpy(frame: Frame, op: Call, to: Scalar, source: Scalar, *limit: Scalar) -> Datum:
    """Copy a string, or fill so many bytes with it and zeros. Gives the end of the copy."""
    text = c_string(frame, op, 1, source, *limit)
    size = _length(limit[0]) if limit else len(text) + 1
    if size:
        transfers.span(frame, op, 0, to, size)
    require_apart(to, source, min(size, len(text) + 1))
    write(frame, op, to, text.ljust(size, b"\0"))
    return moved(to, len(text))


@library("ppp", "strcpy")
@library("pppi", "strncpy")
def strcpy(frame: Frame, op: Call, to: Scalar, source: Scalar, *limit: Scalar) -> Datum:
    """The same, but gives its start."""
    stpcpy(frame, op, to, source, *limit)
    return to


@library("ppp", "strcat")
@library("pppi", "strncat")
def strcat(frame: Frame, op: Call, to: Scalar, source: Scalar, *limit: Scalar) -> Datum:
    """Append a string, or so much of it."""
    start, text = len(c_string(frame, op, 0, to)), c_string(frame, op, 1, source, *limit)
    require_apart(to, source, start + len(text) + 1)
    write(frame, op, to, text + b"\0", start)
    return to


@library("pppi", "memcpy")
def memcpy(frame: Frame, op: Call, to: Scalar, source: Scalar, length: Bits) -> Datum:
    """As the intrinsic."""
    transfers.memcpy(frame, op, to, source, length)
    return to


@library("pppi", "mempcpy")
def mempcpy(frame: Frame, op: Call, to: Scalar, source: Scalar, length: Bits) -> Datum:
    """The same, but gives the end of the copy."""
    transfers.memcpy(frame, op, to, source, length)
    return moved(to, _length(length))


@library("pppi", "memmove")
def memmove(frame: Frame, op: Call, to: Scalar, source: Scalar, length: Bits) -> Datum:
    """As the intrinsic."""
    transfers.memmove(frame, op, to, source, length)
    return to


@library("vppi", "bcopy")
def bcopy(frame: Frame, op: Call, source: Scalar, to: Scalar, length: Bits) -> Datum:
    """`memmove`, with the source first."""
    return transfers.memmove(frame, op, to, source, length)


@library("ppii", "memset")
def memset(frame: Frame, op: Call, to: Scalar, value: Bits, length: Bits) -> Datum:
    """Fill with the low byte of the value."""
    transfers.memset(frame, op, to, resized(value, op.operands[1].type.primitive_bits, 8), length)
    return to


@library("vpi", "bzero")
def bzero(frame: Frame, op: Call, to: Scalar, length: Bits) -> Datum:
    """Fill with zeros."""
    return transfers.memset(frame, op, to, 0, length)


@library("vppi", "memset_pattern16")
def memset_pattern16(frame: Frame, op: Call, to: Scalar, pattern: Scalar, length: Bits) -> Datum:
    """Fill with sixteen bytes, over and over."""
    if size := _length(length):
        transfers.span(frame, op, 0, to, size)
        write(frame, op, to, (_read(frame, op, 1, pattern, 16) * (size // 16 + 1))[:size])
    return ()
