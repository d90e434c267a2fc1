"""The result of a run. `Report` is `report.json`, and every other output is rendered from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from llconform.cases.case import DIGEST_SIZE
from llconform.cases.declaration import Declaration
from llconform.cases.findings import Finding, Origin, Signature
from llconform.cases.outcomes import FAILURES, Level, Outcome

REPORT_FORMAT = 1
#: How a requirement's note starts if its operation, which follows, is not declared.
UNIMPLEMENTED = "it does not implement "


class Verdict(StrEnum):
    CONFORMS = "conforms"
    DOES_NOT_CONFORM = "does not conform"
    COULD_NOT_TEST = "could not test"

    @property
    def exit_status(self) -> int:
        return {Verdict.CONFORMS: 0, Verdict.DOES_NOT_CONFORM: 1, Verdict.COULD_NOT_TEST: 3}[self]


class RequirementResult(Struct, kw_only=True):
    id: str
    suite: str
    level: Level
    outcome: Outcome
    #: The cases that it passed or failed. Those that were declined or inconclusive come on top.
    cases: int = 0
    declined: int = 0
    inconclusive: int = 0
    seconds: float = 0.0
    statement: str
    #: What was left untested, and why.
    note: str = ""

    def cut_short(self, why: str) -> None:
        self.note = why
        if self.outcome not in FAILURES:
            self.outcome = Outcome.ADAPTER_ERROR


class StaleEntry(Struct, frozen=True):
    """A known failure or deviation whose stored case no longer fails as its entry says."""

    signature: Signature
    reason: str
    problem: str
    #: One of LLVM's, which is only reported. A stale entry of `--known` fails the run.
    is_deviation: bool

    def __str__(self) -> str:
        return f"{self.signature.requirement}, {self.signature}: {self.problem}"


class FamilyResult(Struct, kw_only=True):
    """The part of a report that one family of cases gives."""

    suite: str
    requirements: list[RequirementResult] = []
    findings: list[Finding] = []
    stale: list[StaleEntry] = []
    #: Of each case that was answered, end to end, so that a report can count it only once.
    digests: bytes = b""
    total_size: int = 0
    census: dict[str, int] = {}


class RunDetails(Struct, kw_only=True):
    """What was run, as opposed to how it came out."""

    format: int = REPORT_FORMAT
    llconform: str
    #: The IMPL of the command line. It is only ever shown, never run.
    spec: str
    implementation: Declaration
    suites: tuple[str, ...]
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


class SuiteEffort(Struct, frozen=True):
    cases: int
    #: Summed over the workers.
    seconds: float
    behaviours: int
    findings: int


class CampaignDetails(Struct, kw_only=True):
    """What a campaign's report has beyond a certificate. It covers all runs on the folder."""

    runs: int
    #: This is a report of progress, and another will follow.
    running: bool
    #: The IMPL that it was compared with, if any.
    against: str | None
    suites: dict[str, SuiteEffort]
    timeline: list[Sample]


class Report(RunDetails, kw_only=True):
    verdict: Verdict
    #: Inputs answered, each counted once however many requirements check it.
    cases: int
    mean_size: dict[str, float]
    requirements: list[RequirementResult]
    findings: list[Finding]
    stale: list[StaleEntry]
    #: By suite, how often each opcode, step or shape occurred.
    census: dict[str, dict[str, int]]
    campaign: CampaignDetails | None = None


def one_per_cause(findings: Iterable[Finding]) -> list[Finding]:
    """New ones first, each with the best case that showed it."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[replace(finding.cause, level=Level.CORE), finding.outcome].append(finding)
    return _listed(sorted(group, key=_preference) for group in groups.values())


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """As a report lists them: one for each cause, and no flaky one that another stands for."""
    groups: list[list[Finding]] = []
    for finding in sorted(one_per_cause(findings), key=lambda f: (f.flaky, _preference(f))):
        if group := next((each for each in groups if _stands_for(each[0], finding)), None):
            group.append(finding)
        else:
            groups.append([finding])
    return _listed(groups)


def _stands_for(finding: Finding, other: Finding) -> bool:
    """The features of a flaky failure say nothing, so any new finding of its manner will do."""
    return (
        other.flaky
        and Outcome.KNOWN not in (finding.outcome, other.outcome)
        and finding.cause.manner == other.cause.manner
        and other.level.includes(finding.level)
    )


def _listed(groups: Iterable[Sequence[Finding]]) -> list[Finding]:
    """The first of each group, with the requirements and hits of all."""
    findings = (
        replace(
            group[0],
            requirements=tuple(sorted({name for each in group for name in each.requirements})),
            hits=sum(each.hits for each in group),
        )
        for group in groups
    )
    return sorted(findings, key=lambda each: (each.outcome is Outcome.KNOWN, each.level, each.path))


def _preference(finding: Finding) -> tuple[object, ...]:
    length = len(msgspec.json.encode(finding.case))
    return finding.level, finding.flaky, finding.origin is Origin.REPLAYED, length, finding.path


def verdict_of(requirements: Iterable[RequirementResult], stale: Iterable[StaleEntry]) -> Verdict:
    outcomes = {each.outcome for each in requirements}
    if outcomes.intersection(FAILURES):
        return Verdict.DOES_NOT_CONFORM
    if Outcome.ADAPTER_ERROR in outcomes or outcomes <= {Outcome.UNSUPPORTED}:
        return Verdict.COULD_NOT_TEST
    if any(not entry.is_deviation for entry in stale):
        return Verdict.DOES_NOT_CONFORM
    return Verdict.CONFORMS


def assemble(details: RunDetails, families: Sequence[FamilyResult]) -> Report:
    distinct: set[bytes] = set()
    counts: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    census: dict[str, Counter[str]] = defaultdict(Counter)
    for family in families:
        starts = range(0, len(family.digests), DIGEST_SIZE)
        distinct.update(family.digests[start : start + DIGEST_SIZE] for start in starts)
        counts[family.suite] += len(starts)
        sizes[family.suite] += family.total_size
        census[family.suite].update(family.census)
    tested = [suite for suite in details.suites if counts[suite]]
    requirements = [each for family in families for each in family.requirements]
    requirements.sort(key=lambda each: (details.suites.index(each.suite), each.id))
    stale = sorted((each for family in families for each in family.stale), key=str)
    return Report(
        **msgspec.structs.asdict(details),
        verdict=verdict_of(requirements, stale),
        cases=len(distinct),
        mean_size={suite: round(sizes[suite] / counts[suite], 1) for suite in tested},
        requirements=requirements,
        findings=merged(each for family in families for each in family.findings),
        stale=stale,
        census={suite: dict(sorted(census[suite].items())) for suite in tested},
    )
