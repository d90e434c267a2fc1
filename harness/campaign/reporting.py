"""A campaign's record as a `Report`."""

import shlex
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from llconform.campaign.record import Record, Tally
from llconform.campaign.units import Plan, Surveyed
from llconform.cases.outcomes import Outcome
from llconform.cases.vocabularies import SUITES
from llconform.engine.tally import result_of, worst
from llconform.reports.model import (
    CampaignDetails,
    Report,
    RequirementResult,
    SuiteEffort,
    verdict_of,
)
from llconform.suites.catalogue import requirements_of
from llconform.suites.requirement import Requirement


def efforts(record: Record) -> dict[str, SuiteEffort]:
    findings = record.ledger.findings()
    return {
        suite: SuiteEffort(
            totals.cases,
            round(totals.seconds, 1),
            len(record.behaviours[suite]) if suite in record.behaviours else 0,
            sum(finding.cause.suite == suite for finding in findings),
        )
        for suite in SUITES
        if (totals := record.suites.get(suite))
    }


def campaign_report(
    record: Record,
    plan: Plan,
    survey: Surveyed,
    troubles: Mapping[str, str],
    duration: str,
    running: bool,
) -> Report:
    """`troubles` says, by family, why some of its cases could not be run."""
    assert record.header
    settings, findings, now = plan.settings, record.ledger.findings(), record.now()
    suites = tuple(each for each in SUITES if each in settings.suites or each in record.suites)
    failures: dict[str, set[Outcome]] = defaultdict(set)
    for finding in findings:
        for name in (finding.requirement, *finding.requirements):
            failures[name].add(finding.outcome)
    requirements = []
    for each in requirements_of(suites, settings.passes):
        tally = record.tallies.get(each.id)
        result = _result(each, tally, failures[each.id], survey.untested.get(each.id))
        if each.family.name in troubles and each.id not in survey.untested:
            result.cut_short(troubles[each.family.name])
        requirements.append(result)
    options = ["--for", duration, *(["--against", plan.against] if plan.against else [])]
    searched = {suite: totals for suite, totals in record.suites.items() if totals.cases}
    return Report(
        llconform=plan.kit,
        spec=settings.implementation,
        implementation=survey.declarations[0],
        suites=suites,
        level=survey.level,
        profile="campaign",
        seed=settings.seed,
        command=f"{settings.command('fuzz')} {shlex.join(options)}",
        replay_options=settings.replay_options(),
        started=record.header.started,
        seconds=round(record.header.seconds, 2),
        verdict=verdict_of(requirements, survey.stale),
        cases=now.cases,
        mean_size={suite: round(t.total_size / t.cases, 1) for suite, t in searched.items()},
        requirements=requirements,
        findings=findings,
        stale=survey.stale,
        census={suite: dict(sorted(totals.census.items())) for suite, totals in searched.items()},
        campaign=CampaignDetails(
            runs=record.header.runs,
            running=running,
            against=plan.against,
            suites=efforts(record),
            timeline=[*record.timeline, now],
        ),
    )


def _result(
    requirement: Requirement[Any, Any],
    tally: Tally | None,
    failures: set[Outcome],
    why_untested: str | None,
) -> RequirementResult:
    if tally is None:
        unreached = "the campaign has not reached it"
        if not requirement.family.weight:
            unreached = "campaigns leave it to other requirements; `certify` tests it"
        return result_of(requirement, Outcome.UNSUPPORTED, why_untested or unreached)
    tested = tally.cases > tally.declined
    outcome = worst(failures, Outcome.PASS)
    if not tested and outcome in (Outcome.PASS, Outcome.KNOWN):
        outcome = Outcome.UNSUPPORTED
    note = f"it declined {tally.declined:,} cases" if tally.declined else ""
    return replace(
        result_of(requirement, outcome, note or ("" if tested else tally.note)),
        cases=tally.cases,
        declined=tally.declined,
        inconclusive=tally.inconclusive,
        seconds=round(tally.seconds, 1),
    )
