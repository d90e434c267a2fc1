"""The simpler cases to try in a failing one's place.

The cases of `llconform.cases.NAME` are reduced by `llconform.reduce.NAME`. That module is imported
when the first of them needs it, and registers a function for each class. A case whose class has
none stays as it is.

A reducer is a list of stages. After a success the search finishes the stage that it was in, and
only then starts again, so what has failed on a large case is not tried after every small step.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from itertools import chain
from typing import Any, Generic

from llconform.cases.case import Case, CaseT

#: How far a search has got. Empty at its start.
Progress = tuple[int, ...]
#: Gives the candidates that come after a point, each with the point to go on from if it is taken.
Stage = Callable[[Progress], Iterable[tuple[Progress, CaseT]]]
Reducer = Callable[[CaseT], Iterator[CaseT]]
StagedReducer = Callable[[CaseT], Sequence[Stage[CaseT]]]

_CASES = "llconform.cases."
_REDUCERS: dict[type, StagedReducer[Any]] = {}


@dataclass(frozen=True)
class LastResort(Generic[CaseT]):
    """A stage that is not among the `steps`. It is for a failure that nobody has seen before."""

    stage: Stage[CaseT]

    def __call__(self, after: Progress) -> Iterable[tuple[Progress, CaseT]]:
        return self.stage(after)


def reduces_in_stages(
    case_type: type[Case],
) -> Callable[[StagedReducer[CaseT]], StagedReducer[CaseT]]:
    """Register the reducer of a class of cases, and of its subclasses that have none."""

    def register(reducer: StagedReducer[CaseT]) -> StagedReducer[CaseT]:
        _REDUCERS[case_type] = reducer
        return reducer

    return register


def reduces(case_type: type[Case]) -> Callable[[Reducer[CaseT]], Reducer[CaseT]]:
    """Likewise, for a reducer of small cases that simply starts again after each success."""

    def register(reducer: Reducer[CaseT]) -> Reducer[CaseT]:
        _REDUCERS[case_type] = lambda case: [plain_stage(lambda: reducer(case))]
        return reducer

    return register


def plain_stage(candidates: Callable[[], Iterable[CaseT]]) -> Stage[CaseT]:
    return lambda _: (((), case) for case in candidates())


@cache
def _reducer_of(case_type: type[Case]) -> StagedReducer[Any]:
    for base in case_type.__mro__:
        if base.__module__.startswith(_CASES):
            module = f"{__package__}.{base.__module__.removeprefix(_CASES).partition('.')[0]}"
            if find_spec(module):
                import_module(module)
        if base in _REDUCERS:
            return _REDUCERS[base]
    return lambda case: []


def steps(case: CaseT, after: Progress = ()) -> Iterator[tuple[Progress, CaseT]]:
    """The `reductions`, each with the `after` for its own steps. Those after `after` come first."""
    every = _reducer_of(type(case))(case)
    stages = list(enumerate(each for each in every if not isinstance(each, LastResort)))
    unfinished = [(*each, after[1:]) for each in stages if after[1:] and each[0] == after[0]]
    for number, stage, start in (*unfinished, *((*each, ()) for each in stages)):
        yield from (((number, *progress), simpler) for progress, simpler in stage(start))


def last_resorts(case: CaseT) -> Iterator[tuple[Progress, CaseT]]:
    for stage in _reducer_of(type(case))(case):
        if isinstance(stage, LastResort):
            yield from (((), simpler) for _, simpler in stage(()))


def reductions(case: CaseT) -> Iterator[CaseT]:
    """Slightly simpler cases, the largest steps first. Each is as well formed as this one.

    Repeating this must end, and should end in much the same case wherever it starts, because the
    features of the last case that still fails name the failure.
    """
    return (simpler for _, simpler in steps(case))


def minimise(
    case: CaseT,
    is_interesting: Callable[[CaseT], object],
    on_progress: Callable[[CaseT], object] = lambda case: None,
) -> CaseT:
    """Take steps until none is interesting. No case is tested twice."""
    tried = {case.digest()}
    candidates = chain(steps(case), last_resorts(case))
    while step := next(candidates, None):
        progress, simpler = step
        if simpler.digest() not in tried:
            tried.add(simpler.digest())
            if is_interesting(simpler):
                case = simpler
                candidates = chain(steps(case, progress), last_resorts(case))
                on_progress(case)
    return case
