"""An implementation in a worker, and the three things that a campaign does with it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from llconform.adapters.implementation import Implementation
from llconform.campaign.sampling import Sampling
from llconform.campaign.units import Plan
from llconform.cases.case import Case
from llconform.cases.errors import CannotTest
from llconform.cases.findings import Finding, Origin
from llconform.cases.outcomes import Outcome
from llconform.engine.family_run import FamilyRun
from llconform.engine.judge import Failure
from llconform.engine.oracle import Oracle
from llconform.engine.probe import Probe
from llconform.engine.run import Run
from llconform.reports.model import FamilyResult, StaleEntry
from llconform.suites.catalogue import requirement_named
from llconform.suites.requirement import Requirement


class Haul(NamedTuple):
    """What one side's search gave. The fields are as in `Searched`."""

    result: FamilyResult
    charged: list[Finding]
    samples: list[Finding]
    trouble: str = ""


class Side:
    """A campaign has one side, or two if it compares."""

    def __init__(self, plan: Plan, spec: str, raw: Implementation, judged: Implementation) -> None:
        """Known failures are tried on `raw`, and the search and shrinking use `judged`."""
        is_subject = spec == plan.settings.implementation
        settings = replace(plan.settings, implementation=spec)
        self.run = Run(raw, settings, plan.known if is_subject else ())
        self.judged = judged
        self.culprit = spec if plan.against else ""
        self._suffix = "" if is_subject else "-against"

    def pins(self, suites: Iterable[str]) -> tuple[list[Finding], list[StaleEntry]]:
        states = [state for suite in suites for state in self.run.confirm_pins(suite).values()]
        findings = [replace(each, hits=0) for each in states if isinstance(each, Finding)]
        return self._signed(findings), [each for each in states if isinstance(each, StaleEntry)]

    def search(
        self,
        requirements: Sequence[Requirement[Any, Any]],
        cases: Iterable[Case],
        suspects: Sequence[Finding],
        observe: Callable[[int, Sequence[str]], None] = lambda size, census: None,
    ) -> Haul:
        tested = [each for each in requirements if not self.run.why_untested(each)]
        if not tested:
            return Haul(FamilyResult(suite=requirements[0].suite), [], [])
        # Either side's hang holds the search up. A known one is waited out, for haste can take a
        # slow answer for a hang, and that must not be what fails a campaign.
        self.judged.hanging = {
            each.operation
            for each in suspects
            if each.outcome is Outcome.TIMEOUT and not each.flaky
        }
        sampling = Sampling(self._own(suspects))
        is_reference = self.run.settings.implementation == "reference" and not self.culprit
        run = FamilyRun(
            tested,
            self.judged,
            Oracle(),
            sampling,
            is_reference=is_reference,
            # Comparing and haste both go one operation at a time.
            jointly=not (self.culprit or self.judged.hanging),
            observe=observe,
        )
        trouble = ""
        try:
            run.feed(cases, Origin.GENERATED)
        except CannotTest as error:
            if not run.result().findings:
                raise
            trouble = str(error).encode(errors="backslashreplace").decode()
        result = run.result()
        charged, samples = sampling.sorted_out(result.findings)
        return Haul(result, charged, self._signed(samples), trouble)

    def shrink(self, sample: Finding, suspects: Iterable[Finding]) -> Finding | None:
        requirement = requirement_named(sample.requirement)
        self.run.confirm_pins(requirement.suite)
        for suspect in self._own(suspects):
            if suspect.shrunk:
                self.run.triage.explanations.add(suspect)
        probe = Probe(self.judged, requirement, Oracle())
        failure = probe.verdict(sample.typed_case())
        if not isinstance(failure, Failure):
            return None
        return self._signed([self.run.triage.settle(failure, Origin.GENERATED, probe)])[0]

    def _own(self, findings: Iterable[Finding]) -> list[Finding]:
        return [each for each in findings if each.culprit == self.culprit]

    def _signed(self, findings: Iterable[Finding]) -> list[Finding]:
        """Both sides may fail on one case, so the second's findings get paths of their own."""
        return [
            each
            if each.culprit == self.culprit
            else replace(each, culprit=self.culprit, path=each.path + self._suffix)
            for each in findings
        ]
