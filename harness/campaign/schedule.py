"""Which cases to search next: more of the families that still reach new coverage.

Each family is an arm, whose cases are numbered from 0. Time is shared out among suites, and then
among a suite's arms. Part of it always goes by fixed weights, so that no arm is starved; the rest
follows how much new coverage each has lately found per case.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct

from llconform.cases.vocabularies import suite_of

#: The parts of the time that follow new coverage, among suites and within one.
_ADAPTIVE_AMONG_SUITES = 0.8
_ADAPTIVE_WITHIN_SUITE = 0.6
#: Coverage counts pairs, so large mixed cases have far more of them than they find faults.
_DAMPING = 1 / 3
#: An arm whose cases take longer than this is waiting for hangs, which earns it no more time.
_SLOWEST_CASE = 0.02
#: After this many seconds of an arm's own time, what it found counts for half.
_HALF_LIFE = 60.0
_FIRST_UNIT = 4
_LARGEST_UNIT = 20_000
_UNIT_SECONDS = (0.03, 1.0)
_MOST_LOSSES_AMORTISED = 4


class Arm(Struct):
    """A family's progress. Every case below `issued` is done, but for those in `unfinished`."""

    family: str
    issued: int = 0
    unfinished: list[tuple[int, int]] = []
    recent_behaviours: float = 0.0
    recent_seconds: float = 0.0
    seconds_per_case: float = 0.0
    recent_losses: int = 0

    @property
    def promise(self) -> float:
        """Per case, not per second: of slow cases fewer have been tried, so more is left."""
        per_second = (self.recent_behaviours + 0.1) / (self.recent_seconds + 0.05)
        per_case = per_second * min(self.seconds_per_case or _SLOWEST_CASE, _SLOWEST_CASE)
        return math.pow(per_case, _DAMPING)


@dataclass(frozen=True)
class Slice:
    """Some cases of one arm, and the time that has been charged for them in advance."""

    arm: Arm
    start: int
    stop: int
    charged: float


class _Shares:
    """Stride scheduling: whoever has had the least time for its share goes next."""

    def __init__(self, weights: Mapping[str, float], adaptive: float) -> None:
        self.weights = dict(weights)
        self._adaptive = adaptive
        self._shares = dict(weights)
        self._served = dict.fromkeys(weights, 0.0)

    def next(self) -> str:
        return min(self.weights, key=self._served.__getitem__)

    def charge(self, name: str, seconds: float) -> None:
        self._served[name] += seconds / self._shares[name]

    def rebalance(self, promise: Mapping[str, float]) -> None:
        fixed = sum(self.weights.values())
        hoped = sum(weight * promise[name] for name, weight in self.weights.items())
        for name, weight in self.weights.items():
            following = self._adaptive * promise[name] / hoped
            self._shares[name] = weight * ((1 - self._adaptive) / fixed + following)


class Schedule:
    def __init__(self, arms: Sequence[Arm], weights: Mapping[str, float], adaptive: bool = True):
        self._arms = {arm.family: arm for arm in arms}
        self._waiting = {arm.family: list(arm.unfinished) for arm in arms}
        self._within = {
            suite: _Shares(
                {name: weights[name] for name in self._arms if suite_of(name) == suite},
                _ADAPTIVE_WITHIN_SUITE * adaptive,
            )
            for suite in dict.fromkeys(map(suite_of, self._arms))
        }
        self._among = _Shares(dict.fromkeys(self._within, 1.0), _ADAPTIVE_AMONG_SUITES * adaptive)
        self._spent = dict.fromkeys(self._within, 0.0)
        self._rebalance(*self._within)

    def __bool__(self) -> bool:
        return bool(self._among.weights)

    def next(self, seconds_left: float) -> Slice:
        suite = self._among.next()
        arm = self._arms[self._within[suite].next()]
        if self._waiting[arm.family]:
            start, stop = self._waiting[arm.family].pop(0)
        else:
            start, stop = arm.issued, arm.issued + self._unit_size(arm, seconds_left)
            arm.issued = stop
            arm.unfinished.append((start, stop))
        charged = (stop - start) * arm.seconds_per_case or _UNIT_SECONDS[0]
        self._charge(arm, charged)
        return Slice(arm, start, stop, charged)

    def finish(self, done: Slice, seconds: float, behaviours: int, restarts: int) -> None:
        arm, fading = done.arm, 0.5 ** (seconds / _HALF_LIFE)
        arm.unfinished.remove((done.start, done.stop))
        arm.recent_behaviours = arm.recent_behaviours * fading + behaviours
        arm.recent_seconds = arm.recent_seconds * fading + seconds
        arm.seconds_per_case = seconds / (done.stop - done.start)
        arm.recent_losses = restarts
        self._spent[suite_of(arm.family)] += seconds
        self._charge(arm, seconds - done.charged)
        self._rebalance(suite_of(arm.family))

    def repeat(self, lost: Slice) -> None:
        self._waiting[lost.arm.family].append((lost.start, lost.stop))

    def retire(self, family: str) -> None:
        suite = suite_of(family)
        self._within[suite].weights.pop(family, None)
        if not self._within[suite].weights:
            self._among.weights.pop(suite, None)

    def _unit_size(self, arm: Arm, seconds_left: float) -> int:
        """Short at first, so that even a brief campaign visits every arm, and short at the end."""
        if not arm.seconds_per_case:
            return _FIRST_UNIT
        suite = suite_of(arm.family)
        shortest, longest = _UNIT_SECONDS
        seconds = min(longest, self._spent[suite] / (2 * len(self._within[suite].weights)))
        # A unit's first crashes cost a restart each, and teach it what to avoid. So make it last.
        seconds *= 1 + min(arm.recent_losses, _MOST_LOSSES_AMORTISED)
        size = max(shortest, min(seconds, seconds_left)) / arm.seconds_per_case
        return max(_FIRST_UNIT, min(int(size), 4 * arm.issued, _LARGEST_UNIT))

    def _charge(self, arm: Arm, seconds: float) -> None:
        self._among.charge(suite_of(arm.family), seconds)
        self._within[suite_of(arm.family)].charge(arm.family, seconds)

    def _rebalance(self, *suites: str) -> None:
        for suite in suites:
            shares = self._within[suite]
            shares.rebalance({name: self._arms[name].promise for name in shares.weights})
        self._among.rebalance(
            {
                suite: max(self._arms[name].promise for name in self._within[suite].weights)
                for suite in self._among.weights
            }
        )
