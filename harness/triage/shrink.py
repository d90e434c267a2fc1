"""Reduces a failing case while it fails in the same way."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from llconform.cases.case import Case
from llconform.engine.judge import Failure
from llconform.engine.probe import Probe
from llconform.reduce.cases import Progress, last_resorts, reductions, steps
from llconform.triage.budget import effort_of

_LARGEST_BATCH = 32
#: What follows a success in a batch was made in vain, so a batch's sizes add up to about this.
_LARGEST_WORK = 200
_MOST_PAIRS = 1500
_Step = tuple[Progress, Case]


class Shrinker:
    def __init__(
        self,
        failure: Failure,
        probe: Probe,
        seconds: float,
        is_off_limits: Callable[[Failure], bool],
    ) -> None:
        self.smallest = failure
        self.attempts = self.effort = 0
        self._probe = probe
        self._deadline = time.monotonic() + seconds
        self._is_off_limits = is_off_limits
        self._progress: Progress = ()
        self._tried = {failure.case.digest()}

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    def shrink(self, is_familiar: Callable[[Failure], bool]) -> Failure:
        """Go on until no reduction fails.

        Unless that ends at a familiar failure, try the last resorts, and two reductions at once.
        That gets out of most local minima, each of which would look like a defect of its own.
        """
        while self._adopt_first(steps(self.smallest.case, self._progress)) or (
            not is_familiar(self.smallest) and self._adopt_first(self._detours())
        ):
            pass
        return self.smallest

    def _detours(self) -> Iterator[_Step]:
        yield from last_resorts(self.smallest.case)
        once = reductions(self.smallest.case)
        yield from islice((twice for case in once for twice in steps(case)), _MOST_PAIRS)

    def _adopt_first(self, candidates: Iterable[_Step]) -> bool:
        fresh = self._untried(candidates)
        size = 1
        while batch := list(islice(fresh, size)):
            verdicts = self._probe.verdicts([case for _, case in batch])
            for (progress, case), verdict in zip(batch, verdicts, strict=True):
                self.attempts += 1
                self.effort += effort_of(case.size())
                self._tried.add(case.digest())
                if (
                    isinstance(verdict, Failure)
                    and verdict.is_like(self.smallest)
                    and verdict.site == self.smallest.site
                    and not self._is_off_limits(verdict)
                ):
                    self.smallest, self._progress = verdict, progress
                    return True
                if self.out_of_time:
                    return False
            size = min(2 * size, _LARGEST_BATCH, 1 + _LARGEST_WORK // (1 + case.size()))
        return False

    def _untried(self, candidates: Iterable[_Step]) -> Iterator[_Step]:
        for progress, case in candidates:
            if self.out_of_time:
                return
            if case.digest() not in self._tried and self._probe.support.covers(case):
                yield progress, case
