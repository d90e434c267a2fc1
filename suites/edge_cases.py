"""The family of a suite's edge cases, which are written out and so are replayed, not searched."""

from collections.abc import Callable, Sequence
from functools import partial

from llconform.strategies.edge_cases import EdgeCase, TextT, any_one, every_one
from llconform.suites.requirement import Family


def edge_case_family(
    name: str, edge_cases: Callable[[], Sequence[EdgeCase[TextT]]]
) -> Family[TextT]:
    return Family(
        name,
        partial(any_one, edge_cases),
        golden=0,
        drawn=0,
        bulk=0,
        examples=partial(every_one, edge_cases),
        weight=0,
    )
