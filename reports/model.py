"""The result of a run. `Report` is `report.json`, and every other output is rendered from it."""

import math
from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from llconform.cases.declaration import Declaration
from llconform.cases.findings import Finding, Signature
from llconform.cases.outcomes import FAILURES, Level, Outcome

REPORT_FORMAT = 1
#: How a requirement's note starts if its operation, which follows, is not declared.
UNIMPLEMENTED = "it does not implement "
#: The share of a requirement's cases that must be decided for it to pass.
NEARLY_ALL = 0.9
#: Fewer inconclusive cases than this may be bad luck in a small sample.
_FEW = 5
#: A campaign may stop after a few programs, and one that cannot be judged makes a dozen cases so.
#: This is about three standard deviations of the count, per square root of the cases.
_MARGIN = 3


class Conformance(StrEnum):
    CONFORMS = "conforms"
    DOES_NOT_CONFORM = "does not conform"
    COULD_NOT_TEST = "could not test"

    @property
    def exit_status(self) -> int:
        return {
            Conformance.CONFORMS: 0,
            Conformance.DOES_NOT_CONFORM: 1,
            Conformance.COULD_NOT_TEST: 3,
        }[self]


class RequirementResult(Struct, kw_only=True):
    id: str
    suite: str
    level: Level
    outcome: Outcome
    #: The cases that it passed or failed. The next four are undecided, and come on top.
    cases: int = 0
    declined: int = 0
    inconclusive: int = 0
    #: Not asked, to spare the implementation another crash or hang.
    skipped: int = 0
    #: They prove nothing, as the answer failed another requirement or a valid neighbour failed.
    blocked: int = 0
    seconds: float = 0.0
    statement: str
    #: What was left untested, and why.
    note: str = ""

    @property
    def undecided(self) -> int:
        return self.declined + self.inconclusive + self.skipped + self.blocked

    def is_unjudgeable(self, in_campaign: bool = False) -> bool:
        """It gave answers, and too many could not be judged to say that it conforms."""
        total = self.cases + self.undecided
        least = max(_FEW, (1 - NEARLY_ALL) * total + in_campaign * _MARGIN * math.sqrt(total))
        return self.outcome is Outcome.UNSUPPORTED and self.inconclusive >= least


class StaleEntry(Struct, frozen=True):
    """A known failure or deviation whose stored case no longer fails as its entry says."""

    signature: Signature
    reason: str
    problem: str
    #: One of LLVM's, which is only reported. A stale entry of `--known` fails the run.
    is_deviation: bool

    def __str__(self) -> str:
        return f"{self.signature.requirement}, {self.signature}: {self.problem}"


class RunDetails(Struct, kw_only=True):
    """What was run, as opposed to how it came out."""

    format: int = REPORT_FORMAT
    llconform: str
    #: The IMPL of the command line. It is only ever shown, never run.
    spec: str
    implementation: Declaration
    suites: tuple[str, ...]
    #: The patterns of `--only`.
    only: tuple[str, ...] = ()
    level: Level
    profile: str
    seed: int
    command: str
    replay_options: tuple[str, ...] = ()
    started: str
    seconds: float


class Sample(Struct, frozen=True):
    """How far a campaign had come after some time."""

    seconds: float
    cases: int
    behaviours: int
    findings: int
    #: The points of its code that the implementation has reached, if it tells.
    points: int = 0


class SuiteEffort(Struct, frozen=True):
    cases: int
    #: Summed over the workers.
    seconds: float
    behaviours: int
    findings: int
    #: The points that it was first to reach, and the cases that were kept for them.
    points: int = 0
    kept: int = 0


class CampaignDetails(Struct, kw_only=True):
    """What a campaign's report has beyond a certificate. It covers all runs on the folder."""

    runs: int
    #: This is a report of progress, and another will follow.
    running: bool
    #: The IMPL that it was compared with, if any.
    against: str | None
    suites: dict[str, SuiteEffort]
    timeline: list[Sample]
    #: What the last run said of its corpus and its feedback.
    notes: list[str] = []


class Changes(Struct, kw_only=True):
    """How the findings differ from those of the last report in the folder."""

    #: The implementation that it was about.
    subject: str
    #: The paths of the findings that it did not have.
    new: list[str]
    #: Its findings whose cases now pass.
    fixed: list[Finding]


class Report(RunDetails, kw_only=True):
    verdict: Conformance
    #: False if a certification was interrupted.
    complete: bool = True
    #: Inputs answered, each counted once however many requirements check it.
    cases: int
    mean_size: dict[str, float]
    requirements: list[RequirementResult]
    #: Those that fail the run come first, and those that fail the most cases.
    findings: list[Finding]
    stale: list[StaleEntry]
    changes: Changes | None = None
    #: By suite, how often each opcode, step or shape occurred.
    census: dict[str, dict[str, int]]
    campaign: CampaignDetails | None = None

    def cannot_judge(self, result: RequirementResult) -> bool:
        return result.is_unjudgeable(in_campaign=self.campaign is not None)


def verdict_of(
    requirements: list[RequirementResult],
    stale: Iterable[StaleEntry],
    complete: bool = True,
    in_campaign: bool = False,
) -> Conformance:
    outcomes = {each.outcome for each in requirements}
    if outcomes.intersection(FAILURES):
        return Conformance.DOES_NOT_CONFORM
    if (
        not complete
        or Outcome.ADAPTER_ERROR in outcomes
        or outcomes <= {Outcome.UNSUPPORTED}
        or any(each.is_unjudgeable(in_campaign) for each in requirements)
    ):
        return Conformance.COULD_NOT_TEST
    if any(not entry.is_deviation for entry in stale):
        return Conformance.DOES_NOT_CONFORM
    return Conformance.CONFORMS
