"""One implementation under test: which requirements apply to it, and how each comes out."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from llconform.adapters.implementation import Implementation
from llconform.adapters.launch import is_real_llvm
from llconform.cases.declaration import Support
from llconform.cases.errors import CannotTest
from llconform.cases.findings import Finding
from llconform.cases.outcomes import Outcome
from llconform.corpus.known import KnownFailure, read_known
from llconform.engine.family_run import FamilyRun
from llconform.engine.oracle import GoldenOracle
from llconform.engine.probe import Probe
from llconform.engine.sources import case_sources
from llconform.engine.tally import result_of
from llconform.reports.model import UNIMPLEMENTED, FamilyResult, StaleEntry
from llconform.settings import Settings
from llconform.suites.requirement import Requirement
from llconform.triage.known_failures import Pin, deviation_pins, known_pins
from llconform.triage.policy import Triage

MOST_RESTARTS = 1000
#: After this many, one defect is costing a restart in family after family.
_WEARYING_RESTARTS = 40


class Run:
    def __init__(
        self,
        implementation: Implementation,
        settings: Settings,
        known: Sequence[KnownFailure] | None = None,
    ) -> None:
        """`known` stands in for the file that `settings` name, where that cannot be read."""
        self.implementation = implementation
        self.settings = settings
        self.level = settings.level or implementation.declaration.level
        self.triage = Triage()
        self._version = implementation.declaration.llvm_version
        if known is None:
            known = read_known(Path(settings.known)) if settings.known else []
        self._pins = known_pins(known, settings.known or "", self._version)
        if is_real_llvm(settings.implementation):
            self._pins += deviation_pins(settings.suites, self._version)
        self._confirmed: dict[str, dict[Pin, Finding | StaleEntry]] = {}

    def why_untested(self, requirement: Requirement[Any, Any]) -> str | None:
        declaration = self.implementation.declaration
        support = Support(requirement.suite, declaration)
        if requirement.operation.name not in declaration.operations:
            return UNIMPLEMENTED + requirement.operation.name
        if not self.level.includes(requirement.level):
            return f"this run is at level {self.level}"
        if not support.follows(requirement.llvm_versions):
            return f"it does not apply to LLVM {declaration.llvm_version}"
        if missing := requirement.needs & support.lacks:
            return f"it lacks {', '.join(sorted(missing))}"
        return None

    def confirm_pins(self, suite: str) -> dict[Pin, Finding | StaleEntry]:
        """A suite's pins run before any of its families, since each may excuse all of them."""
        if suite not in self._confirmed:
            self._confirmed[suite] = {
                pin: self.triage.confirm(pin, self.probe(pin.requirement))
                for pin in self._pins
                if pin.requirement.suite == suite and self.level.includes(pin.requirement.level)
            }
        return self._confirmed[suite]

    def probe(self, requirement: Requirement[Any, Any]) -> Probe:
        return Probe(self.implementation, requirement, GoldenOracle(requirement, self._version))

    def family(self, requirements: Sequence[Requirement[Any, Any]]) -> FamilyResult:
        """The result of `requirements`, which all have the same family."""
        started = time.monotonic()
        reasons = {each: self.why_untested(each) for each in requirements}
        tested = [each for each in requirements if not reasons[each]]
        result = self._test(tested) if tested else FamilyResult(suite=requirements[0].suite)
        for each in result.requirements:
            each.seconds = round((time.monotonic() - started) / len(tested), 3)
        result.requirements += [
            result_of(each, Outcome.UNSUPPORTED, reason)
            for each, reason in reasons.items()
            if reason
        ]
        result.stale = [
            state
            for pin, state in self.confirm_pins(result.suite).items()
            if isinstance(state, StaleEntry) and pin.requirement in requirements
        ]
        return result

    def _test(self, requirements: Sequence[Requirement[Any, Any]]) -> FamilyResult:
        suite, settings = requirements[0].suite, self.settings
        oracle = GoldenOracle(requirements[0], self._version)
        support = Support(suite, self.implementation.declaration)
        run = FamilyRun(
            requirements,
            self.implementation,
            oracle,
            self.triage,
            is_reference=settings.implementation == "reference",
            is_weary=self.implementation.losses > _WEARYING_RESTARTS,
        )
        try:
            if self.implementation.losses > MOST_RESTARTS:
                raise CannotTest(f"not run: it has been restarted over {MOST_RESTARTS} times")
            for pin, state in self.confirm_pins(suite).items():
                if isinstance(state, Finding) and pin.requirement in requirements:
                    run.charge(state, pin.requirement.id)
            for origin, cases in case_sources(
                requirements, oracle.golden_cases(), support, settings.seed, settings.profile
            ):
                run.feed(cases, origin)
        except CannotTest as error:
            result = run.result()
            for each in result.requirements:
                each.cut_short(str(error))
            return result
        return run.result()
