"""Sifting many inputs at once with NumPy, for functions that only compute on scalars.

The screen passes the inputs on which the target certainly refines the source. All others go to the
interpreter.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from llconform.reference.ir.execution import POISON, Argument
from llconform.strategies.choices import Choices
from llconform.strategies.inputs.pairs import Pair
from llconform.strategies.inputs.scalars import Scalars, Spread
from llconform.strategies.inputs.screen.columns import ColumnRun, Unscreenable, Values, check_type
from llconform.strategies.inputs.screen.kernels import Mask, ones

__all__ = ["Screened", "Unscreenable", "every_input", "sample", "screen"]

#: Columns of this length stay in the processor's cache, and keep a long function's values small.
_BATCH: Final = 1 << 14
_POOL: Final = 200


@dataclass(frozen=True)
class Screened:
    #: How many inputs passed, and on how many of those the source is undefined.
    passed: int
    vacuous: int
    #: The arguments on which the target seems wrong, and those on which a run makes a choice.
    suspects: Iterator[tuple[Argument, ...]]
    open: Iterator[tuple[Argument, ...]]


def screen(pair: Pair, arguments: Sequence[Values]) -> Screened:
    """Raises `Unscreenable`."""
    count = len(arguments[0].bits)
    source, target = (ColumnRun(each, arguments, count) for each in (pair.source, pair.target))
    vacuous = source.undefined & ~source.open
    is_open = ~vacuous & (source.open | target.open)
    old, new = source.result, target.result
    agrees = ~target.undefined & (old.poison | (~new.poison & (old.bits == new.bits)))
    passed = vacuous | (~is_open & agrees)

    def rows(mask: Mask) -> Iterator[tuple[Argument, ...]]:
        for row in np.flatnonzero(mask):
            yield tuple(POISON if poison[row] else int(bits[row]) for bits, poison in arguments)

    return Screened(int(passed.sum()), int(vacuous.sum()), rows(~passed & ~is_open), rows(is_open))


def _check(pair: Pair) -> None:
    if not pair.source.arguments:
        raise Unscreenable
    for parameter in pair.source.arguments:
        check_type(parameter.type)


def every_input(pair: Pair) -> Iterator[list[Values]]:
    """In batches: each argument takes every value, and is poison unless it is `noundef`."""
    _check(pair)
    parameters = pair.source.arguments
    limits = [1 << each.type.primitive_bits for each in parameters]
    sizes = [
        n + ("noundef" not in each.attributes) for n, each in zip(limits, parameters, strict=True)
    ]
    total = int(np.prod(sizes))
    for start in range(0, total, _BATCH):
        digits = np.unravel_index(np.arange(start, min(start + _BATCH, total)), sizes)
        yield [
            Values((digit % limit).astype(np.uint64), digit == limit)
            for digit, limit in zip(digits, limits, strict=True)
        ]


def sample(pair: Pair, choices: Choices, batches: int) -> Iterator[list[Values]]:
    """Boundary values and the functions' constants in all combinations, among random bits."""
    _check(pair)
    scalars, random = Scalars(pair, choices), np.random.default_rng(choices.bits(32))
    types = pair.source.value_type.parameters
    pools = {
        type: np.array([scalars.draw(type, Spread.WIDE) for _ in range(_POOL)], np.uint64)
        for type in dict.fromkeys(types)
    }
    for _ in range(batches):
        columns: list[Values] = []
        for index, type in enumerate(types):
            anything = random.integers(0, ones(type), _BATCH, np.uint64, endpoint=True)
            narrow = anything >> random.integers(0, type.primitive_bits, _BATCH, np.uint64)
            kinds = [
                anything,
                narrow,
                -narrow,
                *(random.choice(pools[type], _BATCH) for _ in "123"),
            ]
            if index:
                earlier = columns[int(random.integers(index))].bits
                kinds.append(earlier + random.integers(-1, 2, _BATCH).astype(np.uint64))
            bits = np.choose(random.integers(len(kinds), size=_BATCH), kinds) & ones(type)
            columns.append(Values(bits, random.random(_BATCH) < 0.01))
        yield _distinct(columns)


def _distinct(columns: list[Values]) -> list[Values]:
    """Without the rows that repeat, as far as a hash tells."""
    key = np.zeros(_BATCH, np.uint64)
    for bits, poison in columns:
        key = key * np.uint64(0x9E3779B97F4A7C15) + np.where(
            poison, np.uint64(0x5BD1E9955BD1E995), bits
        )
    _, rows = np.unique(key, return_index=True)
    return [Values(bits[rows], poison[rows]) for bits, poison in columns]
