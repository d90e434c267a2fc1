"""The operations that move values between lanes."""

from collections.abc import Sequence
from math import gcd

import numpy as np

from llconform.reference.ir.model import Instruction, ShuffleVector
from llconform.strategies.inputs.screen.kernels import Column, width
from llconform.strategies.inputs.screen.values import (
    IS_POISON,
    Values,
    either,
    lanes_of,
)


def _with_index(result: Values, index: Values, lanes: int) -> Values:
    return Values(result.bits, result.state | index.state).marked(IS_POISON, index.bits >= lanes)


def extractelement(op: Instruction, vector: Values, index: Values) -> Values:
    lanes, count = vector.bits.shape
    place = np.minimum(index.bits, lanes - 1).view(np.int64), np.arange(count)
    return _with_index(Values(vector.bits[place], vector.state[place]), index, lanes)


def insertelement(op: Instruction, vector: Values, value: Values, index: Values) -> Values:
    lanes = len(vector.bits)
    is_chosen = np.arange(lanes, dtype=np.uint64)[:, None] == index.bits
    return _with_index(either(is_chosen, value, vector), index, lanes)


def shufflevector(op: ShuffleVector, operands: Sequence[Values], unnamed: int) -> Values:
    """`unnamed` is the state of a lane that the mask leaves out."""
    mask = np.array(op.mask)
    bits, state = (np.concatenate(each)[mask] for each in zip(*operands, strict=True))
    state[mask < 0] = unnamed
    return Values(bits, state)


def bitcast(op: Instruction, value: Values, *, is_big_endian: bool) -> Values:
    """Lanes are split into pieces whose width divides both, and joined again."""
    old, new = width(op.operands[0].type), width(op.type)
    piece, count = gcd(old, new), value.bits.shape[-1]

    def shifts(bits: int) -> Column:
        ascending = np.arange(0, bits, piece, dtype=np.uint64)[:, None]
        return ascending[::-1] if is_big_endian else ascending

    bits, state = value
    if old > piece:
        bits = bits.reshape(-1, 1, count) >> shifts(old) & np.uint64((1 << piece) - 1)
        state = state.reshape(-1, count).repeat(old // piece, axis=0)
    if new > piece:
        bits = np.bitwise_or.reduce(bits.reshape(-1, new // piece, count) << shifts(new), axis=1)
        state = np.bitwise_or.reduce(state.reshape(-1, new // piece, count), axis=1)
    shape = (*lanes_of(op.type), count)
    return Values(bits.reshape(shape), state.reshape(shape))
