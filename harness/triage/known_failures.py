"""The known failures and deviations that apply to a run, checked against the catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from llconform.cases.case import Case
from llconform.cases.findings import Cause
from llconform.cases.stored import reading, well_formed
from llconform.corpus.known import KnownFailure, deviations
from llconform.suites.catalogue import requirement_named
from llconform.suites.requirement import Requirement


@dataclass(frozen=True, eq=False)
class Pin:
    entry: KnownFailure
    requirement: Requirement[Any, Any]
    case: Case
    #: LLVM's own. A build that has fixed one still conforms, so it is no error if it goes stale.
    is_deviation: bool

    @cached_property
    def cause(self) -> Cause:
        return self.entry.signature.cause(self.requirement.level)

    @property
    def is_blanket(self) -> bool:
        """It says that every case with its features fails, whatever else is in the case."""
        return "*" in self.entry.incidental

    def matches(self, shrunk: Cause) -> bool:
        return self.cause.may_explain(shrunk) and (
            self.is_blanket or (shrunk.features - self.cause.features) <= set(self.entry.incidental)
        )


def _pin(entry: KnownFailure, where: str, is_deviation: bool) -> Pin:
    with reading(where):
        requirement = requirement_named(entry.requirement)
        case = well_formed(msgspec.json.decode(entry.case, type=requirement.operation.case_type))
    return Pin(entry, requirement, case, is_deviation)


def known_pins(entries: Sequence[KnownFailure], path: str, llvm_version: int) -> list[Pin]:
    return [
        _pin(entry, f"{path}: failure {number}", is_deviation=False)
        for number, entry in enumerate(entries, 1)
        if entry.applies_to(llvm_version)
    ]


def deviation_pins(suites: Sequence[str], llvm_version: int) -> list[Pin]:
    return [
        _pin(entry, f"the deviations of {suite}", is_deviation=True)
        for suite in suites
        for entry in deviations(suite, llvm_version)
    ]
