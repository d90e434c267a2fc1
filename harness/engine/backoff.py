"""Which of a family's cases one operation is still asked, after the crashes and hangs so far.

Each of those losses costs a restart. After the first few, cases with the features of one that was
lost are passed over, so that the search goes on among the rest; after more, the operation rests.
"""

from dataclasses import dataclass, field
from typing import Any

from llconform.cases.case import Case, Operation
from llconform.cases.outcomes import Outcome
from llconform.engine.tally import Tally

_LOSSES_BEFORE_AVOIDING = 3
_LOSSES_BEFORE_STOPPING = 9
_LOSSES_IN_A_TIMEOUT = 3


@dataclass
class Asking:
    """One operation, the requirements that look at its answers, and what it has cost."""

    operation: Operation[Any, Any]
    tallies: list[Tally] = field(default_factory=list)
    losses: int = 0
    deadly: set[frozenset[str]] = field(default_factory=set)
    is_slow: bool = False

    def dares(self, case: Case) -> bool:
        if self.is_slow and case.is_demanding():
            return False
        if self.losses < _LOSSES_BEFORE_AVOIDING:
            return True
        if self.losses >= _LOSSES_BEFORE_STOPPING:
            return False
        features = case.features()
        return not any(each <= features for each in self.deadly)

    def concerned(self, case: Case) -> list[Tally]:
        return [tally for tally in self.tallies if tally.requirement.bears_on(case)]

    def count_loss(self, outcome: Outcome, features: frozenset[str]) -> None:
        self.losses += _LOSSES_IN_A_TIMEOUT if outcome is Outcome.TIMEOUT else 1
        self.deadly.add(features)

    def rest(self) -> None:
        self.losses = _LOSSES_BEFORE_STOPPING
