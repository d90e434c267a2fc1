"""How each requirement's cases have ended, and the outcome that follows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from llconform.cases.findings import Finding
from llconform.cases.outcomes import FAILURES, Outcome
from llconform.reports.model import NEARLY_ALL, RequirementResult
from llconform.suites.requirement import Requirement

_WORST_FIRST = (*FAILURES, Outcome.ADAPTER_ERROR, Outcome.KNOWN)


class Tally(Struct, omit_defaults=True):
    """The counts of `RequirementResult`."""

    cases: int = 0
    declined: int = 0
    inconclusive: int = 0
    skipped: int = 0
    blocked: int = 0
    #: Of those, the random ones. What surrounds the fault may block them, which the rule's own
    #: fixtures make up for.
    blocked_at_random: int = 0
    #: The reference was compared with itself, which proves nothing.
    circular: int = 0
    seconds: float = 0.0
    #: Why it declined the first case that it did.
    refusal: str = ""
    left_out: str = ""

    def add(self, other: "Tally") -> None:
        for name in self.__struct_fields__[:-2]:
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.refusal = self.refusal or other.refusal

    def decline(self, why: str) -> None:
        self.declined += 1
        self.refusal = self.refusal or why.partition("\n")[0][:200]

    def is_enough_for(self, outcome: Outcome) -> bool:
        """A known failure accounts for the cases that were skipped or blocked because of it."""
        undecided = self.declined + self.inconclusive
        if outcome is Outcome.PASS:
            undecided += self.skipped + self.blocked - self.blocked_at_random
        return self.cases > 0 and self.cases >= NEARLY_ALL * (self.cases + undecided)

    def note(self) -> str:
        total = self.cases + self.declined + self.inconclusive + self.skipped + self.blocked
        undecided = (
            (self.declined, f"were declined: {self.refusal}"),
            (self.inconclusive, "were inconclusive"),
            (self.skipped, "were skipped after crashes or timeouts"),
            (self.blocked, "prove nothing, as a valid neighbour or another requirement fails"),
        )
        notes = [f"{count:,} of {total:,} cases {what}" for count, what in undecided if count]
        if notes or self.left_out:
            return "; ".join(filter(None, [*notes, self.left_out]))
        if self.cases:
            return ""
        if self.circular:
            return "there is no recorded answer of LLVM's to compare the reference with"
        return "no case within its features and limits bears on this"


def requirement_results(
    requirements: Iterable[Requirement[Any, Any]],
    tallies: Mapping[str, Tally],
    findings: Iterable[Finding],
    untested: Mapping[str, str],
    troubles: Mapping[str, str],
    keeps_all: bool = False,
) -> list[RequirementResult]:
    """`untested` says why a requirement has no tally, and `troubles` why a family was cut short."""
    failures: dict[str, set[Outcome]] = defaultdict(set)
    for finding in findings:
        for id in finding.requirements or (finding.requirement,):
            failures[id].add(finding.outcome)
    results = []
    for each in requirements:
        if each.is_of_the_judge and each.id in untested and not keeps_all:
            continue
        tally = tallies.get(each.id, Tally())
        note = tally.note() if each.id in tallies else untested.get(each.id, "")
        outcome = next((o for o in _WORST_FIRST if o in failures[each.id]), Outcome.PASS)
        if outcome in (Outcome.PASS, Outcome.KNOWN) and not tally.is_enough_for(outcome):
            outcome = Outcome.UNSUPPORTED
        if each.family.name in troubles and each.id not in untested:
            note = troubles[each.family.name]
            outcome = outcome if outcome in FAILURES else Outcome.ADAPTER_ERROR
        results.append(
            RequirementResult(
                id=each.id,
                suite=each.suite,
                level=each.level,
                outcome=outcome,
                cases=tally.cases,
                declined=tally.declined,
                inconclusive=tally.inconclusive,
                skipped=tally.skipped,
                blocked=tally.blocked,
                seconds=round(tally.seconds, 3),
                statement=each.statement,
                note=note,
            )
        )
    return results
