"""Searching the functions of one large file on several cores."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeAlias

from llconform.reference.ir.model import Function
from llconform.reference.ir.printer import print_module
from llconform.strategies.inputs import Judgement, Pair
from llconform.validation.pool import mapped
from llconform.validation.sources import Source, Unreadable
from llconform.validation.unchanged import Listing

_Search: TypeAlias = Callable[[Pair], Judgement]
#: In a worker, the functions before and after.
_functions: list[Sequence[Function]] = []


def searched(
    pairs: Sequence[Pair], before: Listing, after: Listing, search: _Search, jobs: int
) -> list[Judgement | None]:
    """None where a search raised an error, which the caller meets again and reports."""
    sides = before, after
    sources = [Source("", print_module(each.module, each.version), each.version) for each in sides]
    old, new = ({it: at for at, it in enumerate(each.module.functions)} for each in sides)
    tasks = [(old[it.source], new[it.target], it.version, it.keeps_internals) for it in pairs]
    jobs = min(jobs, len(tasks))
    return list(mapped(partial(_search, search), tasks, jobs, partial(_read, sources)))


def _read(sources: Sequence[Source]) -> None:
    with suppress(Unreadable):
        _functions[:] = [list(each.read().functions) for each in sources]


def _search(search: _Search, task: tuple[int, int, int, bool]) -> Judgement | None:
    source, target, version, keeps_internals = task
    try:
        return search(Pair(_functions[0][source], _functions[1][target], version, keeps_internals))
    except Exception:
        return None
