"""What Hypothesis adds to a run under pytest: its own draws, its database and its settings."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import hypothesis
import msgspec
from hypothesis import HealthCheck, Phase

from llconform.cases.case import Case
from llconform.cases.declaration import Support
from llconform.cases.errors import UsageError
from llconform.cases.findings import Finding, Origin
from llconform.cases.stored import well_formed
from llconform.engine.sources import CaseSource
from llconform.strategies.choices import strategy
from llconform.strategies.lacking import covered_case
from llconform.suites.requirement import Family, Requirement

_USUAL_EXAMPLES = 100


def scale() -> float:
    """How many times the usual number of random cases the loaded profile asks for."""
    profile = hypothesis.settings()
    return profile.max_examples / _USUAL_EXAMPLES if Phase.generate in profile.phases else 0.0


def drawn_cases(family: Family[Any], support: Support, count: int, seed: int) -> list[Case]:
    """Hypothesis only draws. Asking in batches is faster, and shrinking is the same for all."""
    cases: list[Case] = []

    @hypothesis.seed(f"{seed} {family.name}")
    @hypothesis.settings(
        max_examples=max(count, 1),
        phases=[Phase.generate],
        deadline=None,
        suppress_health_check=list(HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategy(lambda choices: covered_case(family.generate, choices, support)))
    def keep(case: Case) -> None:
        cases.append(case)

    if count:
        keep()
    return cases


class SavedFailures:
    """A family's failing cases in the example database.

    They are stored shrunk and concrete, so they outlast any change to a generator.
    """

    def __init__(self, implementation: str, requirement: Requirement[Any, Any]) -> None:
        profile = hypothesis.settings()
        self._database = profile.database
        self._is_reused = Phase.reuse in profile.phases
        self._key = f"llconform {implementation} {requirement.family.name}".encode()
        self._case_type = requirement.operation.case_type

    def source(self) -> CaseSource:
        return CaseSource(self._cases(), Origin.REPLAYED, is_measured=False)

    def update(self, findings: Iterable[Finding], is_whole_family: bool) -> None:
        """What no longer fails is forgotten, if every requirement has had its say."""
        if self._database is None:
            return
        failing = {
            each.typed_case().encoded() for each in findings if each.case and not each.is_known
        }
        if is_whole_family and self._is_reused:
            for value in set(self._database.fetch(self._key)) - failing:
                self._database.delete(self._key, value)
        for value in failing:
            self._database.save(self._key, value)

    def _cases(self) -> Iterator[Case]:
        if self._database is not None and self._is_reused:
            for value in sorted(self._database.fetch(self._key)):
                with suppress(msgspec.MsgspecError, UsageError):  # A cache may hold anything.
                    yield well_formed(msgspec.json.decode(value, type=self._case_type))
