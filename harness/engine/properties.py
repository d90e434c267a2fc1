"""The requirements as properties of one drawn case, which is what `hypothesis fuzz` runs.

A Python implementation answers in the fuzzer's own process, so that its coverage guides the search.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from llconform.adapters.launch import launch
from llconform.cases.declaration import Support
from llconform.cases.findings import Origin
from llconform.engine.oracle import Oracle
from llconform.engine.runner import Runner
from llconform.engine.sources import CaseSource
from llconform.reports.findings import describe
from llconform.settings import Settings
from llconform.strategies.choices import Choices
from llconform.strategies.lacking import covered_case
from llconform.suites.catalogue import by_family
from llconform.suites.requirement import Requirement


def properties(settings: Settings) -> dict[str, Callable[[Choices], None]]:
    """By the name of each family that the implementation supports."""
    implementation = launch(
        settings.implementation, settings.suites, settings.supervision, in_process=True
    )
    run = Runner(implementation, settings)
    families = by_family(each for each in settings.requirements() if not run.why_untested(each))
    return {
        family.name: partial(_holds, run, each)
        for family, each in families.items()
        if family.drawn or family.bulk or family.examples
    }


def _holds(run: Runner, requirements: Sequence[Requirement[Any, Any]], choices: Choices) -> None:
    suite, family = requirements[0].suite, requirements[0].family
    case = covered_case(family.generate, choices, Support(suite, run.implementation.declaration))
    trial = run.family_run(requirements, Oracle())
    trial.feed(CaseSource([case], Origin.GENERATED, is_random=True))
    for finding in trial.result().findings:
        if not finding.is_known:
            raise AssertionError(f"{finding.requirement}\n{describe(finding)}")
