"""Which of a family's cases one operation is still asked, after its crashes and timeouts so far.

Each of those costs a restart. After the first few, the cases that resemble one are skipped, so that
the search goes on among the rest. If it is a known failure, ever fewer are asked, but never none.
An operation that keeps failing in new ways is given up.
"""

from llconform.cases.case import Case
from llconform.cases.findings import Finding
from llconform.cases.outcomes import Outcome

#: Enough to measure the rate of a crash, and what has to do once there have been many restarts.
_RESTARTS_BEFORE_SKIPPING = 15
_FEWER_RESTARTS = 6
_SURPRISES_BEFORE_STOPPING = 6


class Backoff:
    def __init__(self, is_sparing: bool) -> None:
        """With `is_sparing` it skips sooner, and the first unexpected restart is the last."""
        self._is_sparing = is_sparing
        self._allowed = _FEWER_RESTARTS if is_sparing else _RESTARTS_BEFORE_SKIPPING
        self._restarts = self._surprises = self._resembling = 0
        #: The features of each finding, and whether it is known.
        self._findings: dict[frozenset[str], bool] = {}

    @property
    def is_skipping(self) -> bool:
        """From now on, the cases that are asked are no fair sample."""
        return self._restarts >= self._allowed or self._is_stopped

    def should_ask(self, case: Case) -> bool:
        if not self.is_skipping:
            return True
        if self._is_stopped:
            return False
        features = case.features()
        alike = [is_known for each, is_known in self._findings.items() if each <= features]
        if not (alike and all(alike)):
            return not alike
        self._resembling += 1
        return not self._resembling % (2 << (self._restarts - self._allowed))

    def count_restart(self, finding: Finding) -> None:
        cost = self._allowed if finding.signature.outcome is Outcome.TIMEOUT else 1
        if not finding.is_known and (self.is_skipping or self._is_sparing):
            self._surprises += cost
        self._restarts += cost
        self._findings[finding.cause.features] = finding.is_known

    def start_afresh(self) -> None:
        """Random cases get their own first few, or the rate of a crash could not be measured."""
        self._restarts = 0

    @property
    def _is_stopped(self) -> bool:
        return self._surprises >= (1 if self._is_sparing else _SURPRISES_BEFORE_STOPPING)
