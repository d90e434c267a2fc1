"""Where a run's cases come from: those that are the same on every seed, and then random ones."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from llconform.cases.case import Case, CaseT
from llconform.cases.declaration import Support
from llconform.cases.findings import Origin
from llconform.corpus.regressions import regressions
from llconform.settings import Settings
from llconform.strategies.choices import RandomChoices
from llconform.strategies.lacking import covered_case
from llconform.suites.requirement import Family, Requirement


class CaseSource(NamedTuple):
    cases: Iterable[Case]
    origin: Origin
    is_random: bool = False
    #: Whether every run has such cases, so that a known failure's share of them can be compared.
    is_measured: bool = True


def nth_case(family: Family[CaseT], support: Support, seed: int, index: int) -> CaseT:
    if family.nth and not support.lacks_in_ir:
        return family.nth(support, seed, index)
    return covered_case(family.generate, RandomChoices(f"{seed} {family.name} {index}"), support)


def case_sources(
    requirements: Sequence[Requirement[Any, Any]],
    golden: Iterable[Case],
    support: Support,
    settings: Settings,
) -> Iterator[CaseSource]:
    """The cases of the one family that `requirements` share, by source."""
    family, ids = requirements[0].family, {requirement.id for requirement in requirements}
    count = settings.scaled(family.drawn + family.bulk)
    past = [each for each in regressions(requirements[0].suite) if each.requirement in ids]
    yield CaseSource(golden, Origin.REPLAYED)
    yield CaseSource([finding.typed_case() for finding in past], Origin.REPLAYED)
    if family.exhaustive:
        yield CaseSource(family.exhaustive(support, settings.profile), Origin.GENERATED)
    random = (nth_case(family, support, settings.seed, index) for index in range(count))
    yield CaseSource(random, Origin.GENERATED, is_random=True)
