"""Cutting and joining scalars as strings of bits, for `bitcast` and for memory."""

from collections.abc import Sequence
from math import gcd

from llconform.reference.ir.execution.values import (
    POISON,
    Bits,
    known_and_mask,
    moved_kind,
    ones,
    partly_known,
)


def cut(value: Bits, bits: int, width: int) -> list[Bits]:
    """`value` in pieces of `width` bits, the least significant first."""
    if value is POISON or bits == width:
        return [value] * (bits // width)
    known, mask = known_and_mask(value)
    kind, piece = moved_kind([value]), ones(width)
    return [
        partly_known(known >> start & piece, mask >> start & piece, kind)
        for start in range(0, bits, width)
    ]


def joined(pieces: Sequence[Bits], width: int) -> Bits:
    """The inverse of `cut`. One poison piece makes the whole poison."""
    known = mask = 0
    for piece in reversed(pieces):
        if piece is POISON:
            return POISON
        piece_known, piece_mask = known_and_mask(piece)
        known, mask = known << width | piece_known, mask << width | piece_mask
    return partly_known(known, mask, moved_kind(pieces))


def regrouped(lanes: Sequence[Bits], width: int, new_width: int) -> list[Bits]:
    """The same string of bits in lanes of another width, the least significant first."""
    if width == new_width:
        return list(lanes)
    grain = gcd(width, new_width)
    pieces = [piece for lane in lanes for piece in cut(lane, width, grain)]
    step = new_width // grain
    return [joined(pieces[start : start + step], grain) for start in range(0, len(pieces), step)]
