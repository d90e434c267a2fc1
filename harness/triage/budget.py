"""Which failures are shrunk although an earlier finding could explain them.

One defect fails hundreds of cases, too many to shrink, yet any of them may hide another. So each
finding has an allowance, which only shrinking that finds nothing new uses up. Allowances count work
and not time, and grow with the search, so a campaign keeps sampling for as long as it runs.
Large cases cost far more than their work shows, so a campaign also has a `TimeShare`.
"""

import math
import time
from collections import Counter, defaultdict
from itertools import combinations_with_replacement

from llconform.cases.findings import Finding
from llconform.cases.outcomes import Outcome
from llconform.engine.judge import Failure

# In cases tried. More goes to known failures, behind which a defect would pass the run.
_BEHIND_NEW = 1000
_BEHIND_KNOWN = 4000
_FOR_NOVELTY = 3
_COST_OF_A_RESTART = 300
# In effort, for all of a suite's findings together, as a library may have dozens.
_FOR_A_SUITE = 150_000
_SEARCH_THAT_DOUBLES_THEM = 10 * _FOR_A_SUITE
_SMALL = 20
#: How many failures with one blame are shrunk whatever else could explain them.
_FOR_A_BLAME = 3
_SECONDS_AT_FIRST = 2.0
_SHARE_OF_TIME = 0.08


def effort_of(size: int) -> int:
    return 8 + size


class TimeShare:
    """The time that a campaign may spend on shrinking what turns out to be a known failure."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self.seconds_spent = 0.0

    @property
    def is_used_up(self) -> bool:
        elapsed = time.monotonic() - self._started
        return self.seconds_spent > _SECONDS_AT_FIRST + _SHARE_OF_TIME * elapsed


class Budget:
    def __init__(self) -> None:
        self._searched: Counter[str] = Counter()
        self._effort: Counter[tuple[str, bool]] = Counter()
        self._attempts: Counter[tuple[object, ...]] = Counter()
        self._requirements: set[tuple[object, ...]] = set()
        self._pairs: dict[object, set[tuple[str, str]]] = defaultdict(set)
        self._blames: Counter[tuple[object, ...]] = Counter()

    def count_searched(self, suite: str, size: int) -> None:
        self._searched[suite] += effort_of(size)

    def is_novel(self, failure: Failure) -> bool:
        """Whether it is among the first with its blame. That of a large case says little."""
        if not failure.blame or failure.case.size() > _SMALL:
            return False
        kind = failure.cause.symptom, failure.blame
        self._blames[kind] += 1
        count = self._blames[kind]
        # Then ever fewer, as two defects may share a blame.
        return count <= _FOR_A_BLAME or math.isqrt(count) ** 2 == count

    def allows(self, suspect: Finding, failure: Failure, is_random: bool) -> bool:
        suite = failure.cause.suite
        scale = 1 + self._searched[suite] / _SEARCH_THAT_DOUBLES_THEM
        spent = self._attempts[_account(suspect, failure, is_random)] / scale
        is_explained = suspect.cause.may_explain(failure.cause)
        has_room = self._effort[suite, is_explained] < scale * _FOR_A_SUITE
        if not is_explained:
            return has_room and spent < _FOR_NOVELTY * _BEHIND_NEW
        if not suspect.is_known:
            return has_room and spent < _BEHIND_NEW
        if self._is_first_of_its_kind(suspect, failure) and failure.outcome is not Outcome.TIMEOUT:
            return has_room or failure.case.size() <= _SMALL
        if not has_room or spent >= _FOR_NOVELTY * _BEHIND_KNOWN:
            return False
        return self._has_new_pair(suspect, failure) or spent < _BEHIND_KNOWN

    def charge(
        self, suspect: Finding, failure: Failure, is_random: bool, cost: tuple[int, int, int]
    ) -> None:
        """`cost` is the attempts, their effort and the restarts that they took."""
        attempts, effort, restarts = cost
        extra = restarts * _COST_OF_A_RESTART
        self._attempts[_account(suspect, failure, is_random)] += 1 + attempts + extra
        is_explained = suspect.cause.may_explain(failure.cause)
        self._effort[failure.cause.suite, is_explained] += effort + extra

    def _is_first_of_its_kind(self, suspect: Finding, failure: Failure) -> bool:
        before = len(self._requirements)
        self._requirements.add((suspect.signature, failure.requirement.id, failure.error))
        return len(self._requirements) > before

    def _has_new_pair(self, suspect: Finding, failure: Failure) -> bool:
        """Two features that have not yet failed together are the best sign of another defect."""
        seen = self._pairs[suspect.signature]
        before = len(seen)
        seen.update(combinations_with_replacement(failure.signature.features, 2))
        return len(seen) > before


def _account(suspect: Finding, failure: Failure, is_random: bool) -> tuple[object, ...]:
    """Fixed cases come first, and must leave something for the others."""
    return suspect.signature, is_random, suspect.cause.may_explain(failure.cause)
