"""The family of a suite's corners, which are written out and so are replayed, not searched."""

from collections.abc import Callable, Sequence
from functools import partial

from llconform.strategies.corners import Corner, TextT, any_one, every_one
from llconform.suites.requirement import Family


def corner_family(name: str, corners: Callable[[], Sequence[Corner[TextT]]]) -> Family[TextT]:
    return Family(
        name,
        partial(any_one, corners),
        golden=0,
        drawn=0,
        bulk=0,
        examples=partial(every_one, corners),
        weight=0,
    )
