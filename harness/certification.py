"""A certification: every chosen family once, on local workers, gathered into a report."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from datetime import UTC, datetime

from msgspec.structs import replace

from llconform.cases.case import DIGEST_SIZE
from llconform.cases.findings import Cause, Finding
from llconform.cases.vocabularies import suite_of
from llconform.engine.results import FamilyResult
from llconform.engine.tally import requirement_results
from llconform.reports.model import Changes, Report, verdict_of
from llconform.reports.summary import subject
from llconform.suites.catalogue import by_family
from llconform.triage.extents import Extents, pooled, with_growth
from llconform.triage.ledger import Ledger, merged
from llconform.workers.dispatch import Dispatcher
from llconform.workers.local import LocalPool
from llconform.workers.units import Certify, Found, Plan, Searched, Trouble, decode_result


class Certification:
    def __init__(self, plan: Plan, pool: LocalPool) -> None:
        """It starts the implementation, and raises if that cannot be tested."""
        self._started, self._clock = datetime.now(UTC), time.monotonic()
        self.plan, self._pool = plan, pool
        self._requirements = plan.settings.requirements()
        self._dispatcher = Dispatcher(plan, pool)
        self.survey = self._dispatcher.survey
        tested = (each for each in self._requirements if each.id not in self.survey.untested)
        self.families = [each.name for each in by_family(tested)]
        #: By family.
        self.results: dict[str, FamilyResult] = {}
        self._ledger = Ledger()
        self._changes: Changes | None = None

    def run(
        self,
        on_finding: Callable[[Finding], None] = lambda finding: None,
        on_progress: Callable[[], None] = lambda: None,
        families: Collection[str] | None = None,
    ) -> None:
        """If it is interrupted, `report` has what was done and found."""
        self._pool.on_news = lambda news: self._hear(news, on_finding)
        waiting = [each for each in self.families if families is None or each in families][::-1]
        running: dict[int, str] = {}
        while waiting or running:
            while waiting and self._pool.has_room():
                family = waiting.pop()
                task = Certify(family, self._ledger.suspects(suite_of(family)))
                running[self._dispatcher.submit(task)] = family
            for ticket, result in self._dispatcher.collect():
                self._accept(running.pop(ticket), result)
            on_progress()

    def compare_with(self, earlier: Report) -> None:
        """A finding that this run did not meet is asked again: it is fixed, or it still counts."""
        ids = {each.id for each in self._requirements} - self.survey.untested.keys()
        before = [replace(each, culprit="") for each in earlier.findings if not each.culprit]
        unmet = [each for each in before if each.requirement in ids and not self._has(each)]
        fixed = []
        for finding in self._dispatcher.recheck([each for each in unmet if not each.flaky]):
            if finding.fixed:
                fixed.append(finding)
            elif finding.shrunk and finding.hits and not (finding.is_known or self._has(finding)):
                requirements = (finding.requirement,)
                self._ledger.add(replace(finding, requirements=requirements, hits=1, cases=1))
        new = [f.path for f in self.findings() if not (f.is_known or _is_among(f, before))]
        self._changes = Changes(subject=subject(earlier), new=new, fixed=fixed)

    def findings(self) -> list[Finding]:
        # One without hits was announced by a family that did not finish.
        findings = (
            each if each.hits else replace(each, requirements=(each.requirement,), hits=1)
            for each in self._ledger
        )
        measured = ((each, self.extents_of(each.cause)) for each in self.survey.excuses)
        return with_growth(merged(findings), measured)

    def extents_of(self, cause: Cause) -> Extents:
        results = (each for each in self.results.values() if each.suite == cause.suite)
        return pooled(each.observations.extents_of(cause) for each in results)

    def report(self) -> Report:
        settings, survey, results = self.plan.settings, self.survey, self.results
        findings, complete = self.findings(), len(results) == len(self.families)
        unfinished = (each for each in self._requirements if each.family.name not in results)
        requirements = requirement_results(
            sorted(self._requirements, key=lambda r: (settings.suites.index(r.suite), r.id)),
            {id: tally for each in results.values() for id, tally in each.tallies.items()},
            findings,
            {each.id: "the run was interrupted" for each in unfinished} | survey.untested,
            {family: each.trouble for family, each in results.items() if each.trouble},
        )
        cases, mean_size, census = _totals(results.values(), settings.suites)
        return Report(
            llconform=self.plan.kit,
            spec=settings.implementation,
            implementation=survey.declarations[0],
            suites=settings.suites,
            only=settings.only,
            level=survey.level,
            profile=settings.profile,
            seed=settings.seed,
            command=settings.command(),
            replay_options=settings.replay_options(),
            started=self._started.isoformat(timespec="seconds"),
            seconds=round(time.monotonic() - self._clock, 2),
            verdict=verdict_of(requirements, survey.stale, complete),
            complete=complete,
            cases=cases,
            mean_size=mean_size,
            requirements=requirements,
            findings=findings,
            stale=sorted(survey.stale, key=str),
            changes=self._changes,
            census=census,
        )

    def _hear(self, news: bytes, on_finding: Callable[[Finding], None]) -> None:
        found = decode_result(news)
        assert isinstance(found, Found)
        is_new = self._ledger.twin(found.finding) is None
        finding = self._ledger.add(found.finding)
        if is_new:
            on_finding(finding)

    def _accept(self, family: str, result: object) -> None:
        if isinstance(result, Searched):
            for finding in result.result.findings:
                self._ledger.add(finding)
            self.results[family] = result.result
        elif isinstance(result, Trouble) and result.is_usage:
            raise result.as_error()
        else:
            why = result.message if isinstance(result, Trouble) else "its worker died"
            self.results[family] = FamilyResult(suite=suite_of(family), trouble=why)

    def _has(self, finding: Finding) -> bool:
        return _is_among(finding, self._ledger)


def _is_among(finding: Finding, others: Iterable[Finding]) -> bool:
    """Whether one has the same defect, though it be known in one run and not in the other."""
    cause = finding.cause
    return any(
        each.cause.symptom == cause.symptom
        and (
            each.cause.features == cause.features
            or (each.signature.is_gap and each.cause.features <= cause.features)
            or (bool(cause.error) and each.cause.error == cause.error)
        )
        for each in others
    )


def _totals(
    results: Iterable[FamilyResult], suites: Iterable[str]
) -> tuple[int, dict[str, float], dict[str, dict[str, int]]]:
    """The number of distinct cases; and by suite, their mean size and their census."""
    distinct: set[bytes] = set()
    counts: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    census: dict[str, Counter[str]] = defaultdict(Counter)
    for family in results:
        starts = range(0, len(family.digests), DIGEST_SIZE)
        distinct.update(family.digests[start : start + DIGEST_SIZE] for start in starts)
        counts[family.suite] += len(starts)
        sizes[family.suite] += family.total_size
        census[family.suite].update(family.census)
    tested = [suite for suite in suites if counts[suite]]
    return (
        len(distinct),
        {suite: round(sizes[suite] / counts[suite], 1) for suite in tested},
        {suite: dict(sorted(census[suite].items())) for suite in tested},
    )
