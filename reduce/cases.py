"""The simpler cases to try in a failing one's place.

The cases of `llconform.cases.NAME` are reduced by `llconform.reduce.NAME`. That module is imported
when the first of them needs it, and registers a function for each class with `reduces`.
"""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from llconform.cases.case import Case, CaseT

Reducer = Callable[[CaseT], Iterator[CaseT]]
_CASES = "llconform.cases."
_REDUCERS: dict[type, Reducer[Any]] = {}


def reduces(case_type: type[Case]) -> Callable[[Reducer[CaseT]], Reducer[CaseT]]:
    """Register the reducer of a class of cases, and of its subclasses that have none."""

    def register(reducer: Reducer[CaseT]) -> Reducer[CaseT]:
        _REDUCERS[case_type] = reducer
        return reducer

    return register


@cache
def _reducer_of(case_type: type[Case]) -> Reducer[Any]:
    for base in case_type.__mro__:
        if base.__module__.startswith(_CASES):
            module = f"{__package__}.{base.__module__.removeprefix(_CASES).partition('.')[0]}"
            if find_spec(module):
                import_module(module)
        if base in _REDUCERS:
            return _REDUCERS[base]
    return case_type.reductions


def reductions(case: CaseT) -> Iterator[CaseT]:
    """Slightly simpler cases, the largest steps first. Each is as well formed as this one.

    Repeating this must end, and should end in much the same case wherever it starts, because the
    features of the last case that still fails name the failure.
    """
    return _reducer_of(type(case))(case)
