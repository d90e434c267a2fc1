"""Sifting many inputs at once with NumPy, for functions that only compute on numbers.

The screen passes the inputs on which the target certainly refines the source. All others go to the
interpreter.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from llconform.reference.ir.execution import POISON, Argument
from llconform.reference.ir.model import Type
from llconform.strategies.inputs.pairs import Pair
from llconform.strategies.inputs.screen.batches import Batch, brief, every_input, sample
from llconform.strategies.inputs.screen.columns import WAYS, ColumnRun
from llconform.strategies.inputs.screen.float_kernels import FLOAT_FORMATS, is_nan, magnitude
from llconform.strategies.inputs.screen.values import (
    IS_OPEN,
    IS_POISON,
    Unscreenable,
    Values,
    in_any_lane,
)

__all__ = [
    "Screened",
    "Unscreenable",
    "brief",
    "every_input",
    "match_choices",
    "rows",
    "sample",
    "screen",
]

Rows = Iterator[tuple[Argument, ...]]


@dataclass(frozen=True)
class Screened:
    #: How many inputs passed, and on how many of those the source is undefined.
    passed: int
    vacuous: int
    #: The arguments on which the target seems wrong.
    suspects: Rows
    #: Those on which a run makes a choice: where one way to make it seems wrong, and the others.
    doubtful: Rows
    open: Rows
    #: Those on which both are undefined, the source perhaps only after a call that never returns.
    late: Rows
    #: Those that passed, and on which the source is defined.
    defined: Rows


def _compared(type: Type, old: Values, new: Values) -> tuple[Any, Any]:
    """Where the new value may not refine the old one, and where by one choice it does not."""
    matters = old.state != IS_POISON
    differs = old.bits != new.bits
    unsure = in_any_lane(matters & (differs | (old.state | new.state != 0)))
    if not unsure.any():
        return unsure, unsure
    if type.scalar in FLOAT_FORMATS:
        both_nan = is_nan(type, old.bits) & is_nan(type, new.bits)
        both_zero = magnitude(type, old.bits | new.bits) == 0
        differs &= ~((old.state == IS_OPEN) & (both_nan | both_zero))
    worse = new.state & ~old.state != 0
    return unsure, in_any_lane((old.state & IS_POISON == 0) & (differs | worse))


def rows(batch: Batch, mask: Any) -> Rows:
    """The arguments of the inputs in the mask."""

    def argument(values: Values, row: int) -> Argument:
        bits, state = values.bits[..., row].tolist(), values.state[..., row].tolist()
        if isinstance(bits, int):
            return POISON if state else bits
        return tuple(POISON if poison else each for each, poison in zip(bits, state, strict=True))

    for row in np.flatnonzero(mask):
        yield tuple(argument(each, int(row)) for each in batch)


def _observed(
    pair: Pair, source: ColumnRun, target: ColumnRun
) -> tuple[list[tuple[Any, Type, Values, Values]], Any]:
    """The values that are seen, each with where it is; and where only one side makes a call."""
    if [each.op.callee.name for each in source.calls] != [x.op.callee.name for x in target.calls]:  # type: ignore[attr-defined]
        raise Unscreenable
    calls_differ: Any = False
    observed: list[tuple[Any, Type, Values, Values]] = []
    if source.result and target.result:
        observed.append((True, pair.source.value_type.result, source.result, target.result))
    for old, new in zip(source.calls, target.calls, strict=True):
        calls_differ = calls_differ | (old.active != new.active)
        types = old.op.function_type.parameters
        if types != new.op.function_type.parameters or old.op.function_type.vararg:
            raise Unscreenable
        observed += zip([old.active] * len(types), types, old.arguments, new.arguments, strict=True)
    return observed, calls_differ


def _is_matched(pair: Pair, source: ColumnRun, target: ColumnRun) -> Any:
    """Where both are defined, and the target does just what the source does."""
    observed, differs = _observed(pair, source, target)
    for active, type, old, new in observed:
        unequal = old.bits != new.bits
        if type.scalar in FLOAT_FORMATS:
            unequal &= ~((old.state == IS_OPEN) & is_nan(type, old.bits) & is_nan(type, new.bits))
        is_worse = unequal | (new.state & ~old.state != 0)
        differs = differs | active & in_any_lane((old.state & IS_POISON == 0) & is_worse)
    return ~(differs | source.open | target.open | source.undefined | target.undefined)


def match_choices(pair: Pair, batch: Batch) -> tuple[int, Rows]:
    """Run both in a few ways, for inputs that leave a choice. It is a sample of ways, and no proof.

    Gives on how many inputs each way of the target is one of the source's, and the other inputs on
    which the source may be defined.
    """
    count = batch[0].bits.shape[-1] if batch else 1
    sources, targets = (
        [ColumnRun(function, batch, count, pair.version, way) for way in range(len(WAYS))]
        for function in (pair.source, pair.target)
    )
    matched = np.all(
        [np.any([_is_matched(pair, old, new) for old in sources], axis=0) for new in targets],
        axis=0,
    )
    is_vacuous = sources[0].undefined & ~sources[0].open
    return int(np.count_nonzero(matched)), rows(batch, ~matched & ~is_vacuous)


def screen(pair: Pair, batch: Batch) -> Screened:
    """Raises `Unscreenable`."""
    count = batch[0].bits.shape[-1] if batch else 1
    source, target = (ColumnRun(x, batch, count, pair.version) for x in (pair.source, pair.target))
    observed, calls_differ = _observed(pair, source, target)
    unsure = wrong = target.undefined | calls_differ
    chooses = source.open | target.open
    for active, type, before, after in observed:
        may_differ, differs = _compared(type, before, after)
        unsure, wrong = unsure | active & may_differ, wrong | active & differs
        chooses = chooses | in_any_lane(before.state | after.state >= IS_OPEN) & may_differ
    vacuous = source.undefined & ~source.open
    failed = (unsure | source.open | target.open) & ~vacuous
    wrong = (wrong | target.open & ~source.open) & ~source.undefined
    where = partial(rows, batch)
    return Screened(
        count - int(np.count_nonzero(failed)),
        int(np.count_nonzero(vacuous)),
        suspects=where(failed & ~chooses),
        doubtful=where(failed & chooses & wrong),
        open=where(failed & chooses & ~wrong),
        late=where(vacuous & target.undefined) if source.calls else iter(()),
        defined=where(~failed & ~vacuous),
    )
