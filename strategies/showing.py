"""Puts the text of a failing example in Hypothesis's report, where its repr would say nothing."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")


class _Text:
    """Hypothesis takes the repr of a note only when it reports it, so passing tests pay nothing."""

    def __init__(self, write: Callable[[], str]) -> None:
        self._write = write

    def __repr__(self) -> str:
        return self._write()


def shown(examples: "SearchStrategy[T]", text: Callable[[T], str]) -> "SearchStrategy[T]":
    from hypothesis import note

    def noted(example: T) -> T:
        note(_Text(partial(text, example)))
        return example

    return examples.map(noted)
