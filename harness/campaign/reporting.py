"""A campaign's record as a `Report`."""

import shlex
from collections.abc import Mapping
from typing import Any

from llconform.campaign.record import Record
from llconform.cases.findings import Finding
from llconform.cases.vocabularies import SUITES
from llconform.engine.tally import requirement_results
from llconform.reports.model import (
    CampaignDetails,
    Report,
    SuiteEffort,
    verdict_of,
)
from llconform.suites.catalogue import requirements_of
from llconform.suites.requirement import Requirement
from llconform.workers.units import Plan, Surveyed


def efforts(record: Record) -> dict[str, SuiteEffort]:
    findings = record.ledger.ranked()
    return {
        suite: SuiteEffort(
            totals.cases,
            round(totals.seconds, 1),
            len(record.behaviours[suite]) if suite in record.behaviours else 0,
            sum(finding.cause.suite == suite for finding in findings),
            totals.points,
            totals.kept,
        )
        for suite in SUITES
        if (totals := record.suites.get(suite))
    }


def campaign_report(
    record: Record,
    plan: Plan,
    survey: Surveyed,
    findings: list[Finding],
    troubles: Mapping[str, str],
    running: bool,
) -> Report:
    """`troubles` says, by family, why some of its cases could not be run."""
    assert record.header
    settings, now = plan.settings, record.now()
    suites = tuple(each for each in SUITES if each in settings.suites or each in record.suites)
    chosen = {each.id for each in settings.requirements()}
    listed = [
        each
        for each in requirements_of(suites, settings.subjects, settings.corpus)
        if not settings.only or each.id in chosen or each.id in record.tallies
    ]
    unreached = (each for each in listed if each.family.name not in troubles)
    untested = {r.id: _why_unreached(r) for r in unreached if r.id not in record.tallies}
    untested |= survey.untested
    requirements = requirement_results(listed, record.tallies, findings, untested, troubles)
    options = ["--against", plan.against] if plan.against else []
    options += ["--no-feedback"] * (not settings.feedback)
    searched = {suite: totals for suite, totals in record.suites.items() if totals.cases}
    return Report(
        llconform=plan.kit,
        spec=settings.implementation,
        implementation=survey.declarations[0],
        suites=suites,
        only=settings.only,
        level=survey.level,
        profile="campaign",
        seed=settings.seed,
        command=f"{settings.command('fuzz')} {shlex.join(options)}".rstrip(),
        replay_options=settings.replay_options(),
        started=record.header.started,
        seconds=round(record.header.seconds, 2),
        verdict=verdict_of(requirements, survey.stale, in_campaign=True),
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
            notes=record.notes,
        ),
    )


def _why_unreached(requirement: Requirement[Any, Any]) -> str:
    if requirement.family.weight:
        return "the campaign has not reached it"
    return "campaigns leave it to other requirements; `certify` tests it"
