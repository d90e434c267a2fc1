"""Moving lanes, as indices or masks say. Poison in a lane that is not picked does not matter."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

from llconform.reference.ir.execution.bit_strings import joined
from llconform.reference.ir.execution.choices import over_options, possibilities
from llconform.reference.ir.execution.intrinsics.x86.lanes import (
    BLOCK_BITS,
    Lanes,
    groups,
    plain,
    signs,
    x86,
)
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.opcodes.selection import select
from llconform.reference.ir.execution.rules import result_width
from llconform.reference.ir.execution.values import (
    POISON,
    Bits,
    Datum,
    Scalar,
    Unknown,
    computed_kind,
    one_of,
)
from llconform.reference.ir.model import Call, IntType


def _picked(frame: Frame, op: Call, lane_at: Callable[[int], Bits], index: Bits, used: int) -> Bits:
    """The lane for an index, of which only the `used` bits count."""
    if isinstance(index, int):
        return lane_at(index & used)
    bits = result_width(op)
    index = plain(frame, "and", IntType(bits), index, used)
    if not isinstance(index, Unknown):
        return index if index is POISON else lane_at(index)

    def lane(at: Bits) -> Scalar:
        return POISON if at is POISON else lane_at(cast(int, at))

    cover = one_of(map(lane_at, possibilities(index)), bits, computed_kind([index]))
    return cast(Bits, over_options(lane, [index], cover, bits))


def _within_blocks(
    frame: Frame,
    op: Call,
    vector: Lanes,
    indices: Lanes,
    used: int,
    lane_at: Callable[[Sequence[Bits], int], Bits],
) -> Datum:
    size = BLOCK_BITS // result_width(op)
    return tuple(
        _picked(frame, op, partial(lane_at, block), index, used)
        for block, own in zip(groups(vector, size), groups(indices, size), strict=True)
        for index in own
    )


@x86("pshuf.b")
def shuffle_bytes(frame: Frame, op: Call, vector: Lanes, indices: Lanes) -> Datum:
    """Bytes of the same block. An index with its top bit set gives zero."""
    return _within_blocks(
        frame, op, vector, indices, 0x8F, lambda block, at: 0 if at & 0x80 else block[at]
    )


@x86("vpermilvar.p[sd]")
def permute_in_blocks(frame: Frame, op: Call, vector: Lanes, indices: Lanes) -> Datum:
    """Lanes of the same block. The index of a double is in bit 1."""
    skip = result_width(op) // 64
    return _within_blocks(
        frame, op, vector, indices, 3 >> skip << skip, lambda block, at: block[at >> skip]
    )


@x86("permd|permps|permvar.(?:[sd]f|[qhsd]i)|vpermi2var.(?:[dq]|[qh]i|p[sd])")
def permute(frame: Frame, op: Call, first: Lanes, indices: Lanes, second: Lanes = ()) -> Datum:
    """Any lanes of one vector, or of two."""
    both = first + second
    return tuple(_picked(frame, op, both.__getitem__, index, len(both) - 1) for index in indices)


@x86("pblendvb|blendv.?p[sd]")
def blend(frame: Frame, op: Call, a: Lanes, b: Lanes, mask: Lanes) -> Datum:
    """The second where the mask is negative, and elsewhere the first."""
    if any(0 < each.count(POISON) < len(each) for each in (a, b)):
        # `instcombine` may select in wider lanes, over which the poison then spreads.
        frame.machine.dispute("some lanes of an x86 blend are poison")
    return select(frame, op, signs(frame, mask, op.type), b, a)


@x86("insertps")
def insert(frame: Frame, op: Call, a: Lanes, b: Lanes, control: int) -> Datum:
    """One lane of the second put into the first, and then some lanes cleared."""
    lanes = list(a)
    lanes[control >> 4 & 3] = b[control >> 6 & 3]
    return tuple(0 if control >> at & 1 else lane for at, lane in enumerate(lanes))


@x86("movmsk.p[sd]|pmovmskb")
def sign_mask(frame: Frame, op: Call, vector: Lanes) -> Datum:
    """A bit for the sign of each lane."""
    return joined(signs(frame, vector, op.operands[0].type), 1)
