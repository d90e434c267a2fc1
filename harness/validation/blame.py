"""Which pass of a pipeline is the first to go wrong."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Final

from llconform.cases.transforms.pipeline_syntax import keeping, passes_of

#: Up to here every prefix is tried, since a later pass may hide a fault and another show it again.
_MOST_TO_SCAN: Final = 16


def first_wrong_pass(pipeline: str, is_wrong: Callable[[str], bool]) -> str | None:
    """The last pass of the shortest prefix that `is_wrong`, in words. None if there is none."""
    passes = passes_of(pipeline)

    def is_wrong_after(position: int) -> bool:
        return is_wrong(keeping(pipeline, range(position + 1)))

    positions = range(len(passes))
    if len(passes) <= _MOST_TO_SCAN:
        first = next(filter(is_wrong_after, positions), len(passes))
    else:
        first = bisect_left(positions, True, key=is_wrong_after)
    return f"{passes[first]} (pass {first + 1} of {len(passes)})" if first in positions else None
