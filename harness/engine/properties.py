"""The requirements as properties of one drawn case, which is what `hypothesis fuzz` runs.

A Python implementation answers in the fuzzer's own process, so that its coverage guides the search.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from llconform.adapters.launch import launch
from llconform.cases.declaration import Support
from llconform.cases.findings import Origin
from llconform.cases.outcomes import Outcome
from llconform.engine.family_run import FamilyRun
from llconform.engine.oracle import Oracle
from llconform.engine.run import Run
from llconform.reports.summary import describe
from llconform.settings import Settings
from llconform.strategies.choices import Choices
from llconform.suites.catalogue import by_family
from llconform.suites.requirement import Requirement


def properties(settings: Settings) -> dict[str, Callable[[Choices], None]]:
    """By the name of each family that the implementation supports."""
    implementation = launch(
        settings.implementation, settings.suites, settings.supervision, in_process=True
    )
    run = Run(implementation, settings)
    families = by_family(each for each in settings.requirements() if not run.why_untested(each))
    return {family.name: partial(_holds, run, each) for family, each in families.items()}


def _holds(run: Run, requirements: Sequence[Requirement[Any, Any]], choices: Choices) -> None:
    suite, family = requirements[0].suite, requirements[0].family
    run.confirm_pins(suite)
    case = family.generate(choices, Support(suite, run.implementation.declaration))
    trial = FamilyRun(requirements, run.implementation, Oracle(), run.triage)
    trial.feed([case], Origin.GENERATED)
    for finding in trial.result().findings:
        if finding.outcome is not Outcome.KNOWN:
            raise AssertionError(f"{finding.requirement}\n{describe(finding)}")
