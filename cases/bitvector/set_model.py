"""What each step means, in terms of Python's `set`. This shares nothing with the reference."""

from collections.abc import Callable

from llconform.cases.bitvector.steps import Op, Result, Step

Sets = list[set[int]]


def _test_and_set(sets: Sets, step: Step) -> bool:
    is_new = step.bit not in sets[step.a]
    sets[step.a].add(step.bit)
    return is_new


def _store(sets: Sets, step: Step, bits: set[int]) -> bool | None:
    changed = bits != sets[step.a] if step.changed else None
    sets[step.a] = bits
    return changed


def _move(sets: Sets, step: Step) -> None:
    bits, sets[step.b] = sets[step.b], set()
    sets[step.a] = bits


def _move_assign(sets: Sets, step: Step) -> None:
    sets[step.a] = sets[step.b]
    sets[step.b] = set()


#: Each updates the sets and gives the step's result, or None if there is none to judge.
MEANINGS: dict[Op, Callable[[Sets, Step], Result]] = {
    "set": lambda v, s: v[s.a].add(s.bit),
    "reset": lambda v, s: v[s.a].discard(s.bit),
    "test": lambda v, s: s.bit in v[s.a],
    "test_and_set": _test_and_set,
    "set_run": lambda v, s: v[s.a].update(s.bits),
    "reset_run": lambda v, s: v[s.a].difference_update(s.bits),
    "clear": lambda v, s: v[s.a].clear(),
    "iterate": lambda v, s: sorted(v[s.a]),
    "empty": lambda v, s: not v[s.a],
    "count": lambda v, s: len(v[s.a]),
    "find_first": lambda v, s: min(v[s.a], default=-1),
    "find_last": lambda v, s: max(v[s.a], default=-1),
    "rank": lambda v, s: sum(map(s.bit.__gt__, v[s.a])),
    "dump": lambda v, s: str(sorted(v[s.a])).replace(",", "") + "\n",
    "equals": lambda v, s: v[s.a] == v[s.b],
    "intersects": lambda v, s: not v[s.a].isdisjoint(v[s.b]),
    "contains": lambda v, s: v[s.a] >= v[s.b],
    "copy": lambda v, s: _store(v, s, v[s.b].copy()),
    "assign": lambda v, s: _store(v, s, v[s.b].copy()),
    "move": _move,
    "move_assign": _move_assign,
    "or_assign": lambda v, s: _store(v, s, v[s.a] | v[s.b]),
    "and_assign": lambda v, s: _store(v, s, v[s.a] & v[s.b]),
    "subtract_assign": lambda v, s: _store(v, s, v[s.a] - v[s.b]),
    "subtract_into": lambda v, s: _store(v, s, v[s.b] - v[s.c]),
    "or": lambda v, s: _store(v, s, v[s.b] | v[s.c]),
    "and": lambda v, s: _store(v, s, v[s.b] & v[s.c]),
    "subtract": lambda v, s: _store(v, s, v[s.b] - v[s.c]),
}


class SetModel:
    def __init__(self, vectors: int) -> None:
        self.sets: Sets = [set() for _ in range(vectors)]

    def perform(self, step: Step) -> Result:
        return MEANINGS[step.op](self.sets, step)


def agrees(step: Step, actual: Result, modelled: Result) -> bool:
    """Whether a result is right at `core`, where a found bit may come signed or unsigned."""
    if modelled is None or actual == modelled:
        return True
    found_high_bit = (
        step.op in ("find_first", "find_last") and isinstance(modelled, int) and modelled >= 2**31
    )
    return found_high_bit and isinstance(actual, int) and actual + 2**32 == modelled
