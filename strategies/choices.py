"""The source of choices that every generator is written against.

Backed by a seeded PRNG (`RandomChoices`) a generator is fast, and backed by Hypothesis (`strategy`)
it shrinks. For shrinking to work, a generator keeps to three rules:

- The first or smallest choice is the simplest, and with the simplest choices little is made.
- What has a varying number of choices is a `part`, or a round of `repeat`, `each` or `deletable`.
  Choices can change within a part without shifting those of any other.
- Parts are told apart by their order, so a condition goes inside a part, not around it. A part's
  own choices are best made before its children's, which can then be deleted whole.
"""

import random
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import accumulate
from math import floor
from typing import TYPE_CHECKING, Generic, TypeVar

from mypy_extensions import mypyc_attr

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")


_NO_PART = nullcontext()


class Weighted(Generic[T]):
    """Options with whole-number weights, for `Choices.weighted`. Build it once, not per choice.

    Give an option that is ruled out a weight of 0, so that the others keep their positions.
    """

    def __init__(self, weighted_options: Iterable[tuple[int, T]]) -> None:
        self.rows = rows = list(weighted_options)
        self.options = [option for weight, option in rows if weight > 0]
        self.bounds = list(accumulate([weight for weight, _ in rows if weight > 0]))


@mypyc_attr(allow_interpreted_subclasses=True)
class Choices(ABC):
    #: Whether to keep clear of LLVM's known bugs, so that what is built on it can pass. Campaigns
    #: turn this off for a share of their cases.
    is_steady = True

    @abstractmethod
    def below(self, bound: int) -> int:
        """A number from 0 up to, but not including, `bound`."""

    @abstractmethod
    def chance(self, probability: float) -> bool:
        """True with the given probability. False is simpler."""

    def part(self) -> AbstractContextManager[object]:
        """Groups the choices that are made within a `with`."""
        return _NO_PART

    def each(self, items: Iterable[T]) -> Iterable[T]:
        """All the items, with a part for each."""
        return items

    def deletable(self, items: Sequence[T], least: int = 0) -> Iterable[T]:
        """Like `each`, but Hypothesis may shrink away all but `least` of them."""
        return items

    def repeat(self, least: int, most: int) -> Iterable[int]:
        """Like `range` of a chosen length, but Hypothesis can delete any one round."""
        return range(self.between(least, most))

    def retry(self, attempts: int, generate: "Callable[[Choices], T | None]") -> T | None:
        """The first result that is not None. Hypothesis sees only the choices that gave it."""
        for _ in range(attempts):
            result = generate(RandomChoices(self.bits(32), is_steady=self.is_steady))
            if result is not None:
                return result
        return None

    def between(self, least: int, most: int) -> int:
        return least + self.below(most - least + 1)

    def bits(self, width: int) -> int:
        return self.below(1 << width)

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def several(self, options: Sequence[T], least: int, most: int) -> list[T]:
        """From `least` to `most` picks, each from all of `options`."""
        return [self.pick(options) for _ in self.repeat(least, most)]

    def weighted(self, table: Weighted[T]) -> T:
        return table.options[bisect_right(table.bounds, self.below(table.bounds[-1]))]

    def subset(self, options: Iterable[T], probability: float = 0.5) -> list[T]:
        """Some of `options`, in order. Never pass a set: its order differs between processes."""
        return [option for option in options if self.chance(probability)]

    def by_chance(self, probabilities: Mapping[T, float]) -> list[T]:
        """A `subset` in which each option has a probability of its own."""
        return [option for option, chance in probabilities.items() if self.chance(chance)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        result = list(items)
        for position in range(len(result) - 1):
            other = self.between(position, len(result) - 1)
            result[position], result[other] = result[other], result[position]
        return result


_FLOAT_PRECISE = 1 << 32


@mypyc_attr(allow_interpreted_subclasses=True)
class RandomChoices(Choices):
    """Choices that depend on the seed alone."""

    def __init__(self, seed: int | str, *, is_steady: bool = True) -> None:
        self.is_steady = is_steady
        self._generator = random.Random(seed)
        self._random = self._generator.random

    def below(self, bound: int) -> int:
        if bound > _FLOAT_PRECISE:
            return self._generator.randrange(bound)
        return floor(self._random() * bound)

    def chance(self, probability: float) -> bool:
        return self._random() < probability

    # The rest repeat the base class, draw for draw, without its nested calls.

    def between(self, least: int, most: int) -> int:
        if most - least >= _FLOAT_PRECISE:
            return super().between(least, most)
        return least + floor(self._random() * (most - least + 1))

    def weighted(self, table: Weighted[T]) -> T:
        return table.options[bisect_right(table.bounds, floor(self._random() * table.bounds[-1]))]

    def subset(self, options: Iterable[T], probability: float = 0.5) -> list[T]:
        draw = self._random
        return [option for option in options if draw() < probability]

    def pick(self, options: Sequence[T]) -> T:
        return options[floor(self._random() * len(options))]

    def several(self, options: Sequence[T], least: int, most: int) -> list[T]:
        count, draw = len(options), self._random
        return [options[floor(draw() * count)] for _ in range(self.between(least, most))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        result = list(items)
        count, draw = len(result), self._random
        for position in range(count - 1):
            other = position + floor(draw() * (count - position))
            result[position], result[other] = result[other], result[position]
        return result


def strategy(generate: Callable[[Choices], T]) -> "SearchStrategy[T]":
    """The Hypothesis strategy for a generator."""
    # Imported here so that what uses only the PRNG starts without Hypothesis.
    from llconform.strategies.hypothesis_choices import GeneratorStrategy

    return GeneratorStrategy(generate)
