"""Arithmetic on vectors of integers."""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Final, TypeAlias

from llconform.reference.ir.execution.bit_strings import regrouped
from llconform.reference.ir.execution.intrinsics.integers import carryless_product, clamped
from llconform.reference.ir.execution.intrinsics.x86.lanes import (
    Lanes,
    by_blocks,
    computed,
    groups,
    plain,
    x86,
)
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.rules import result_width, width
from llconform.reference.ir.execution.values import (
    POISON,
    Datum,
    UnknownKind,
    is_undef,
    unknown,
)
from llconform.reference.ir.layout.offsets import signed, unsigned
from llconform.reference.ir.model import Call

_Numbers: TypeAlias = Sequence[int]


def _dot(a: _Numbers, b: _Numbers) -> int:
    return sum(map(operator.mul, a, b))


#: How the lanes of each operand are read, as signed or unsigned, and a lane of the result as a
#: function of the lanes that lie in the same bits.
_ARITHMETIC: Final[dict[str, tuple[str, Callable[[_Numbers, _Numbers], int]]]] = {
    "pavg.[bw]": ("uu", lambda a, b: a[0] + b[0] + 1 >> 1),
    "pmulh.w": ("ss", lambda a, b: _dot(a, b) >> 16),
    "pmulhu.w": ("uu", lambda a, b: _dot(a, b) >> 16),
    "pmul.hr.sw": ("ss", lambda a, b: _dot(a, b) + (1 << 14) >> 15),
    "pmul.?dq": ("ss", lambda a, b: a[0] * b[0]),
    "pmulu.dq": ("uu", lambda a, b: a[0] * b[0]),
    "pmadd.wd|pmaddw.d": ("ss", _dot),
    "pmadd.ub.sw|pmaddubs.w": ("us", lambda a, b: clamped(_dot(a, b), 16, signed)),
    "psad.bw": ("uu", lambda a, b: sum(map(abs, map(operator.sub, a, b)))),
    "psign.[bwd]": ("ss", lambda a, b: a[0] * ((b[0] > 0) - (b[0] < 0))),
}
_READINGS: Final = {"s": signed, "u": unsigned}


def _enter(pattern: str, readings: str, compute: Callable[[_Numbers, _Numbers], int]) -> None:
    read_a, read_b = (_READINGS[each] for each in readings)

    @x86(pattern)
    def arithmetic(frame: Frame, op: Call, a: Lanes, b: Lanes) -> Datum:
        bits, size = width(op), result_width(op) // width(op)

        def lane(*both: int) -> int:
            left = [read_a(each, bits) for each in both[:size]]
            return compute(left, [read_b(each, bits) for each in both[size:]])

        pairs = zip(groups(a, size), groups(b, size), strict=True)
        return tuple(computed(op, lane, *left, *right) for left, right in pairs)


for _pattern, _row in _ARITHMETIC.items():
    _enter(_pattern, *_row)


@x86("pack(?P<reading>[su])s(?:wb|dw)")
def pack(frame: Frame, op: Call, a: Lanes, b: Lanes, reading: str) -> Datum:
    """The signed lanes of both, saturated to half their width."""
    bits = result_width(op)

    def narrowed(lane: int) -> int:
        return clamped(signed(lane, 2 * bits), bits, _READINGS[reading])

    return tuple(
        unknown(bits, UnknownKind.UNDEF)
        if is_undef(lane, 2 * bits)
        else computed(op, narrowed, lane)
        for lane in by_blocks(a, b, 2 * bits)
    )


@x86("ph(?P<opcode>add|sub).(?P<lane>w|d|sw)")
@x86("h(?P<opcode>add|sub).(?P<lane>p[sd])")
def horizontal(frame: Frame, op: Call, a: Lanes, b: Lanes, opcode: str, lane: str) -> Datum:
    """The sums or differences of neighbours: wrapped, saturated, or of floats."""
    name = f"llvm.s{opcode}.sat" if lane == "sw" else f"f{opcode}" if lane[0] == "p" else opcode
    pairs = groups(by_blocks(a, b, width(op)), 2)
    return tuple(plain(frame, name, op.type.scalar, *pair) for pair in pairs)


@x86("pclmulqdq")
def carryless_multiply(frame: Frame, op: Call, a: Lanes, b: Lanes, halves: int) -> Datum:
    """In each block, the product without carries of one half of each operand."""

    def half(shift: int, left: int, right: int) -> int:
        return carryless_product(left, right) >> shift

    pairs = zip(a[halves & 1 :: 2], b[halves >> 4 & 1 :: 2], strict=True)
    return tuple(computed(op, partial(half, shift), *pair) for pair in pairs for shift in (0, 64))


@x86("pternlog.[dq]")
def ternary_logic(frame: Frame, op: Call, a: Lanes, b: Lanes, c: Lanes, table: int) -> Datum:
    """Each bit is the entry of a truth table that the bits of the three operands index."""
    rows, weights = [row for row in range(8) if table >> row & 1], (4, 2, 1)
    operands = [a, b, c]
    for at, weight in enumerate(weights):
        if all(row ^ weight in rows for row in rows):
            if POISON in operands[at]:
                frame.machine.dispute("an operand that a truth table ignores is poison")
            operands[at] = (0,) * len(a)

    def matches(row: int, lanes: _Numbers) -> int:
        terms = (it if row & weight else ~it for it, weight in zip(lanes, weights, strict=True))
        return reduce(operator.and_, terms)

    def lane(*lanes: int) -> int:
        return reduce(operator.or_, (matches(row, lanes) for row in rows), 0)

    return tuple(computed(op, lane, *each) for each in zip(*operands, strict=True))


@x86("ptest(?P<flag>z|c|nzc)")
def test_bits(frame: Frame, op: Call, a: Lanes, b: Lanes, flag: str) -> Datum:
    """Whether the second has no bit inside the first (`z`), none outside (`c`), or some of each."""
    bits = width(op) * len(a)
    whole = regrouped(a + b, width(op), bits)

    def holds(mask: int, value: int) -> int:
        zero, carry = not value & mask, not value & ~mask
        return {"z": zero, "c": carry, "nzc": not (zero or carry)}[flag]

    return plain(frame, "and", op.type, computed(op, holds, *whole), 1)
