"""Arithmetic, comparisons and conversions of floats.

A name ends in `ps` or `pd` if it works on all lanes. With `ss` or `sd` it works on the first, and
the others are those of the first operand.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from typing import Final, cast

from llconform.reference.ir.execution import reals
from llconform.reference.ir.execution.fast_math import numeric, operand_format
from llconform.reference.ir.execution.intrinsics.x86.lanes import Lanes, bit, computed, plain, x86
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.opcodes.selection import select
from llconform.reference.ir.execution.rules import result_width, stand_in, width
from llconform.reference.ir.execution.stops import Undecided
from llconform.reference.ir.execution.values import Bits, Datum, ones
from llconform.reference.ir.layout.offsets import signed, unsigned
from llconform.reference.ir.model import (
    DOUBLE,
    FLOAT,
    I1,
    Call,
    Compare,
    FloatType,
    IntType,
    Poison,
)

#: In the order of their immediates. The next sixteen differ only in the exceptions that they raise.
_PREDICATES: Final = (
    *("oeq", "olt", "ole", "uno", "une", "uge", "ugt", "ord"),
    *("ueq", "ult", "ule", "false", "one", "oge", "ogt", "true"),
)
#: In the order of their immediates: the intrinsic that rounds so, and the function.
_ROUNDINGS: Final[tuple[tuple[str, Callable[[Fraction | float], int]], ...]] = (
    ("llvm.roundeven", round),
    ("llvm.floor", math.floor),
    ("llvm.ceil", math.ceil),
    ("llvm.trunc", math.trunc),
)
#: The bit of a rounding operand that asks for the mode of MXCSR, which is to nearest.
_CURRENT: Final = 4
_ARITHMETIC: Final = "(?P<name>add|sub|mul|div|min|max)"


def _mode(rounding: int) -> int:
    return 0 if rounding & _CURRENT else rounding & 3


@lru_cache(maxsize=64)
def _comparison(predicate: str, type: FloatType) -> Compare:
    return Compare("fcmp", predicate, Poison(type), Poison(type))


def _holds(frame: Frame, op: Call, predicate: str, a: Bits, b: Bits) -> Bits:
    like = _comparison(predicate, operand_format(op))
    return cast(Bits, frame.machine.rules["fcmp"](frame, like, a, b))


def _each(lane: Callable[..., Bits], form: str, first: Lanes, *others: Lanes) -> Lanes:
    if form == "p":
        return tuple(map(lane, first, *others))
    return (lane(first[0], *(each[0] for each in others)), *first[1:])


def _arithmetic(frame: Frame, op: Call, name: str, rounding: int, a: Bits, b: Bits) -> Bits:
    def extreme(a: int, b: int) -> int:
        """The second if they are equal, or either is NaN."""
        return a if _holds(frame, op, "olt" if name == "min" else "ogt", a, b) else b

    if name in ("min", "max"):
        return computed(op, extreme, a, b)
    if _mode(rounding):
        raise Undecided("x86 arithmetic that does not round to nearest is not modelled")
    return plain(frame, f"f{name}", op.type.scalar, a, b)


@x86(f"{_ARITHMETIC}.(?P<form>[ps])[sd]")
def arithmetic(
    frame: Frame, op: Call, a: Lanes, b: Lanes, rounding: int = _CURRENT, *, name: str, form: str
) -> Datum:
    """A sum, difference, product, quotient, minimum or maximum."""
    return _each(partial(_arithmetic, frame, op, name, rounding), form, a, b)


@x86(f"mask.{_ARITHMETIC}.s[sd].round")
def masked_arithmetic(
    frame: Frame, op: Call, a: Lanes, b: Lanes, other: Lanes, mask: Bits, rounding: int, name: str
) -> Datum:
    """The same if the low bit of the mask is set, and otherwise the third operand's first lane."""
    result = _arithmetic(frame, op, name, rounding, a[0], b[0])
    like = stand_in("select", op.type.scalar)
    return (select(frame, like, bit(frame, mask, 8, 0), result, other[0]), *a[1:])


@x86("addsub.p[sd]")
def alternating(frame: Frame, op: Call, a: Lanes, b: Lanes) -> Datum:
    """Differences in the even lanes, and sums in the odd ones."""
    pairs = enumerate(zip(a, b, strict=True))
    return tuple(plain(frame, ("fsub", "fadd")[at % 2], op.type.scalar, *it) for at, it in pairs)


@x86("round.p[sd]")
def round_all(frame: Frame, op: Call, vector: Lanes, rounding: int) -> Lanes:
    """Whole numbers, rounded as the immediate says."""
    name, _ = _ROUNDINGS[_mode(rounding)]
    return tuple(plain(frame, name, op.type.scalar, lane) for lane in vector)


@x86("round.s[sd]")
def round_first(frame: Frame, op: Call, a: Lanes, b: Lanes, rounding: int) -> Datum:
    """The same for the first lane of the second operand."""
    return round_all(frame, op, b[:1], rounding) + a[1:]


@x86("cmp.(?P<form>[ps])[sd]")
def compare_lanes(frame: Frame, op: Call, a: Lanes, b: Lanes, predicate: int, form: str) -> Datum:
    """All ones where the predicate holds, and zeros elsewhere."""

    def lane(left: Bits, right: Bits) -> Bits:
        holds = _holds(frame, op, _PREDICATES[predicate & 15], left, right)
        return plain(frame, "sext", I1, holds, to=IntType(width(op)))

    return _each(lane, form, a, b)


@x86("vcomi.s[sd]")
def compare_first(frame: Frame, op: Call, a: Lanes, b: Lanes, predicate: int, *_: int) -> Bits:
    """One if the predicate holds of the first lanes, and otherwise zero."""
    holds = _holds(frame, op, _PREDICATES[predicate & 15], a[0], b[0])
    return plain(frame, "zext", I1, holds, to=op.type)


@x86("u?comi(?P<relation>eq|neq|[lg][te]).s[sd]")
def compare_by_name(frame: Frame, op: Call, a: Lanes, b: Lanes, relation: str) -> Datum:
    """The same. With a NaN, only `neq` holds."""
    predicate = "une" if relation == "neq" else f"o{relation}"
    return compare_first(frame, op, a, b, _PREDICATES.index(predicate))


@x86("mask.cmp.s[sd]")
def masked_compare(
    frame: Frame, op: Call, a: Lanes, b: Lanes, predicate: int, mask: Bits, *_: int
) -> Datum:
    """The same, and zero unless the low bit of the mask is set."""
    return plain(frame, "and", op.type, compare_first(frame, op, a, b, predicate), mask)


@x86("v?cvt(?P<truncates>t?)s[sd]2(?P<to>u?si)(?:32|64)?")
@x86("cvt(?P<truncates>t?).?p[sd]2(?P<to>dq)")
def to_integer(
    frame: Frame, op: Call, vector: Lanes, rounding: int = _CURRENT, *, truncates: str, to: str
) -> Datum:
    """What does not fit gives the least signed number, or the greatest unsigned one."""
    bits, (_, to_whole) = result_width(op), _ROUNDINGS[-1 if truncates else _mode(rounding)]
    read, invalid = (unsigned, ones(bits)) if to == "usi" else (signed, 1 << (bits - 1))

    def convert(op: Call, lane: int) -> int:
        real = reals.to_real(operand_format(op), lane)
        if isinstance(real, float) and not math.isfinite(real):
            return invalid
        whole = to_whole(real)
        return unsigned(whole, bits) if read(whole, bits) == whole else invalid

    lane = partial(numeric(convert), op)
    if to != "dq":
        return lane(vector[0])
    return (*map(lane, vector), *[0] * (op.type.primitive_bits // bits - len(vector)))


@x86("cvt.?pd2.?ps")
def narrow_all(frame: Frame, op: Call, vector: Lanes) -> Lanes:
    """Doubles as floats, and then zeros to fill the vector."""
    lanes = [plain(frame, "fptrunc", DOUBLE, lane, to=FLOAT) for lane in vector]
    return (*lanes, *[0] * (4 - len(lanes)))


@x86("cvtsd2ss")
def narrow_first(frame: Frame, op: Call, a: Lanes, b: Lanes) -> Datum:
    """The same for the first lane of the second operand."""
    return narrow_all(frame, op, b[:1])[:1] + a[1:]
