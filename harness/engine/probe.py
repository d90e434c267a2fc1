"""Tries chosen cases on an implementation, against one requirement."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from llconform.adapters.implementation import Implementation
from llconform.cases.case import Case
from llconform.cases.declaration import Support
from llconform.engine.judge import Failure, NoFailure, judge
from llconform.engine.oracle import Oracle
from llconform.suites.requirement import Requirement


class Probe:
    def __init__(
        self, implementation: Implementation, requirement: Requirement[Any, Any], oracle: Oracle
    ) -> None:
        self.implementation = implementation
        self.requirement = requirement
        self.support = Support(requirement.suite, implementation.declaration)
        self._oracle = oracle

    def can_try(self, case: Case) -> bool:
        offered = self.implementation.declaration.operations
        return self.requirement.operation.name in offered and self.support.covers(case)

    def verdicts(self, cases: Sequence[Case]) -> Iterator[Failure | NoFailure]:
        operation = self.requirement.operation
        for case, reply in zip(cases, self.implementation.ask(operation, cases), strict=True):
            expected = partial(self._oracle.expected, operation, case)
            yield judge(self.requirement, case, reply, expected)

    def verdict(self, case: Case) -> Failure | NoFailure:
        return next(self.verdicts([case]))

    def recurs(self, failure: Failure) -> bool:
        again = self.verdict(failure.case)
        return isinstance(again, Failure) and again.is_like(failure)
