"""Smaller sequences and numbers, from which reducers and generators build."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def spans(length: int) -> Iterator[range]:
    """Runs of positions to try deleting: all, then halves, quarters and so on, the last first."""
    width = length
    while width:
        for stop in range(length, 0, -width):
            yield range(max(0, stop - width), stop)
        width //= 2


def deletions(items: Sequence[T]) -> Iterator[tuple[T, ...]]:
    """`items` without each of its `spans`."""
    for span in spans(len(items)):
        yield (*items[: span.start], *items[span.stop :])


def replaced(items: Sequence[T], position: int, item: T) -> tuple[T, ...]:
    return (*items[:position], item, *items[position + 1 :])


def nearer_zero(number: int) -> Iterator[int]:
    """Zero, then numbers ever closer to `number`: repeated, this is a binary search."""
    sign = -1 if number < 0 else 1
    distance = abs(number)
    while distance:
        yield number - sign * distance
        distance //= 2
