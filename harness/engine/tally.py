"""How one requirement's cases have ended so far, and the outcome that follows."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from llconform.cases.outcomes import FAILURES, Outcome
from llconform.engine.probe import Probe
from llconform.reports.model import RequirementResult
from llconform.suites.requirement import Requirement


def result_of(requirement: Requirement[Any, Any], outcome: Outcome, note: str) -> RequirementResult:
    return RequirementResult(
        id=requirement.id,
        suite=requirement.suite,
        level=requirement.level,
        statement=requirement.statement,
        outcome=outcome,
        note=note,
    )


def worst(outcomes: set[Outcome], otherwise: Outcome) -> Outcome:
    ranked = (*FAILURES, Outcome.ADAPTER_ERROR, Outcome.KNOWN)
    return next((each for each in ranked if each in outcomes), otherwise)


@dataclass
class Tally:
    requirement: Requirement[Any, Any]
    probe: Probe
    passed: int = 0
    failed: Counter[Outcome] = field(default_factory=Counter)
    declined: int = 0
    inconclusive: int = 0
    #: The reference was compared with itself, which proves nothing.
    circular: int = 0
    #: Not asked, to spare the implementation another crash or hang.
    passed_over: int = 0
    refusal: str = ""

    def decline(self, why: str) -> None:
        self.declined += 1
        self.refusal = self.refusal or why.partition("\n")[0][:200]

    def result(self) -> RequirementResult:
        outcome = worst(set(self.failed), Outcome.PASS)
        notes = []
        if self.declined:
            notes.append(f"it declined {self.declined} cases: {self.refusal}")
        if self.passed_over:
            notes.append(f"{self.passed_over} cases were passed over after crashes or timeouts")
        # Whoever declines most cases has picked the easy ones, and that is no pass.
        cases = self.passed + self.failed.total()
        if outcome in (Outcome.PASS, Outcome.KNOWN) and cases <= self.declined:
            outcome = Outcome.UNSUPPORTED
            if self.circular:
                notes.append("there is no recorded answer of LLVM's to compare the reference with")
            elif self.inconclusive and not self.declined:
                notes.append("every case was inconclusive")
            elif not notes:
                notes.append("no case within its features and limits bears on this")
        return replace(
            result_of(self.requirement, outcome, "; ".join(notes)),
            cases=cases,
            declined=self.declined,
            inconclusive=self.inconclusive,
        )
