"""Unknown values of which some concrete possibilities are known.

The known bits of an `Unknown` bound it from above. The options of a `Choice` bound it from below,
which is what it takes to show that a target can go wrong, or that a source can do as its target.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product
from math import prod
from typing import Final

from llconform.reference.ir.execution.values import (
    POISON,
    Scalar,
    Unknown,
    UnknownKind,
    computed_kind,
    known_and_mask,
    one_of,
)

MOST_OPTIONS: Final = 256
#: Where there are too many combinations of operands, so many are tried.
_MOST_SAMPLES: Final = 36
#: After so many operations the options are dropped, so that a loop over `undef` stays cheap.
_DEEPEST: Final = 16


@dataclass(slots=True, eq=False, repr=False)
class Choice(Unknown):
    options: tuple[Scalar, ...]
    #: It can have no other value.
    is_complete: bool
    #: It comes from `undef`, so each use picks anew. Otherwise one pick holds for all uses.
    per_use: bool = False
    #: Every value that has the known bits is an option too.
    is_free: bool = False
    depth: int = 0
    #: These numbers are options too.
    interval: range = range(0)

    def admits(self, number: int) -> bool:
        return number & ~self.mask == self.known if self.is_free else number in self.interval


def possibilities(value: int | Unknown) -> Iterator[int]:
    """Every number that it may be."""
    if isinstance(value, Choice) and value.is_complete:
        numbers = [each for each in value.options if isinstance(each, int)]
        if len(numbers) == len(value.options):
            yield from numbers
            return
    known, mask = known_and_mask(value)
    subset = mask
    while subset:
        yield known | subset
        subset = (subset - 1) & mask
    yield known


@lru_cache(maxsize=256)
def _fillings(known: int, mask: int) -> tuple[tuple[int, ...], bool]:
    lowest, highest = mask & -mask, 1 << (mask.bit_length() - 1)
    numbers = [known | bits for bits in (0, mask, lowest, highest, mask ^ highest, mask ^ lowest)]
    is_complete = 1 << mask.bit_count() <= MOST_OPTIONS
    if is_complete:
        numbers += possibilities(Unknown(known, mask, UnknownKind.FIXED))
    return tuple(dict.fromkeys(numbers)), is_complete


def any_bits(known: int, mask: int) -> Choice:
    """One value, whose bits in `mask` may be anything."""
    return Choice(known, mask, UnknownKind.FIXED, *_fillings(known, mask), is_free=True)


def as_choice(value: Scalar) -> Choice | None:
    if isinstance(value, Choice):
        return value
    if isinstance(value, Unknown) and value.kind is UnknownKind.UNDEF:
        fillings = _fillings(value.known, value.mask)
        return Choice(value.known, value.mask, UnknownKind.UNDEF, *fillings, per_use=True)
    return None


def varies(value: Scalar) -> bool:
    """Whether two uses of it can certainly see different values."""
    if isinstance(value, Choice):
        return value.per_use and len(value.options) > 1
    return isinstance(value, Unknown) and value.kind is UnknownKind.UNDEF


def any_of(options: Sequence[Scalar], bits: int) -> Scalar:
    """One of these values, as the implementation likes."""
    return _gathered(options, one_of(options, bits), [], is_complete=True)


def over_options(
    compute: Callable[..., Scalar], operands: Sequence[Scalar], cover: Scalar, bits: int
) -> Scalar:
    """`cover`, an estimate of what `compute` gives, improved by trying the operands' options."""
    if not isinstance(cover, Unknown) or cover.kind is UnknownKind.UNDEF:
        return cover
    choices: list[Choice] = []
    columns: list[Sequence[Scalar]] = []
    for operand in operands:
        choice = as_choice(operand)
        if choice is not None and choice.depth < _DEEPEST:
            choices.append(choice)
            columns.append(choice.options)
        elif isinstance(operand, Unknown):
            return cover
        else:
            columns.append((operand,))
    if not choices:
        return cover
    is_complete = all(choice.is_complete for choice in choices)
    combinations: Iterable[Sequence[Scalar]] = product(*columns)
    if prod(map(len, columns)) > (MOST_OPTIONS if is_complete else _MOST_SAMPLES):
        is_complete = False
        combinations = islice(product(*(column[:6] for column in columns)), _MOST_SAMPLES)
    results = [compute(*each) for each in combinations]
    if is_complete:
        kind = (
            UnknownKind.POISON if cover.kind is UnknownKind.POISON and POISON in results else None
        )
        cover = one_of(results, bits, kind or min(computed_kind(operands), UnknownKind.VARYING))
    return _gathered(results, cover, choices, is_complete=is_complete)


def _gathered(
    results: Sequence[Scalar], cover: Scalar, sources: list[Choice], *, is_complete: bool
) -> Scalar:
    kinds = {source.per_use for source in sources}
    per_use, is_complete = kinds == {True}, is_complete and len(kinds) < 2
    options: list[Scalar] = []
    numbers: set[int] = set()
    for result in results:
        inner = as_choice(result)
        if isinstance(result, Unknown):
            is_complete &= inner is not None and inner.is_complete and not inner.per_use
        for option in inner.options if inner else () if isinstance(result, Unknown) else (result,):
            if option not in (numbers if isinstance(option, int) else options):
                options.append(option)
                if isinstance(option, int):
                    numbers.add(option)
    # Every use may pick poison, and any other pick would only be a refinement of that.
    if per_use and POISON in options:
        return POISON
    if not isinstance(cover, Unknown) or not options:
        return cover
    if per_use and is_complete and len(numbers) == 1 << cover.mask.bit_count() > 1:
        return Unknown(cover.known, cover.mask, UnknownKind.UNDEF)
    depth = 1 + max((source.depth for source in sources), default=0)
    return Choice(
        cover.known, cover.mask, cover.kind, tuple(options), is_complete, per_use, depth=depth
    )


class Picker:
    """Makes the choices of one run, so that the run is one that can certainly happen.

    The first choices follow `picks`. Of the others, the nth takes the option `start + n * step`,
    unless it is free to take one of the `preferred` numbers.
    """

    def __init__(
        self,
        picks: Sequence[int] = (),
        start: int = 0,
        step: int = 0,
        preferred: Sequence[int] = (),
    ) -> None:
        self._picks, self._start, self._step, self._preferred = picks, start, step, preferred
        #: The option taken, and how many there were, at each choice so far.
        self.made: list[tuple[int, int]] = []
        #: Whether something was settled whose other possibilities `made` does not count.
        self.is_partial = False

    def pick(self, value: Scalar) -> Scalar:
        if not isinstance(value, Choice) or value.per_use:
            return value
        turn, count = len(self.made), len(value.options)
        index = self._picks[turn] if turn < len(self._picks) else self._start + turn * self._step
        self.made.append((index % count, count))
        self.is_partial |= not value.is_complete
        if fitting := [each for each in self._preferred if value.admits(each)]:
            return fitting[turn % len(fitting)]
        return value.options[index % count]
