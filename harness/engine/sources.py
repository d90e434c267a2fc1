"""Where a run's cases come from: golden files and past findings first, then fresh ones."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from llconform.cases.case import Case, CaseT
from llconform.cases.declaration import Support
from llconform.cases.findings import Origin
from llconform.corpus.regressions import regressions
from llconform.strategies.choices import RandomChoices, strategy
from llconform.suites.requirement import Family, Profile, Requirement

_THOROUGH_FACTOR = 10


def nth_case(family: Family[CaseT], support: Support, seed: int, index: int) -> CaseT:
    return family.generate(RandomChoices(f"{seed} {family.name} {index}"), support)


def drawn_cases(family: Family[CaseT], support: Support, seed: int, count: int) -> list[CaseT]:
    """Hypothesis only draws. Asking in batches is faster, and shrinking is the same for all."""
    import hypothesis  # Slow to load, and campaigns do without it.

    cases: list[CaseT] = []
    if not count:
        return cases

    @hypothesis.seed(hashlib.sha256(f"{seed} {family.name}".encode()).hexdigest())
    @hypothesis.settings(
        max_examples=count,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategy(lambda choices: family.generate(choices, support)))
    def keep(case: CaseT) -> None:
        cases.append(case)

    keep()
    return cases


def case_sources(
    requirements: Sequence[Requirement[Any, Any]],
    golden: Iterable[Case],
    support: Support,
    seed: int,
    profile: Profile,
) -> Iterator[tuple[Origin, Iterable[Case]]]:
    """The cases of the one family that `requirements` share, by source."""
    family, ids = requirements[0].family, {requirement.id for requirement in requirements}
    factor = _THOROUGH_FACTOR if profile is Profile.THOROUGH else 1
    past = [each for each in regressions(requirements[0].suite) if each.requirement in ids]
    yield Origin.REPLAYED, golden
    yield Origin.REPLAYED, [finding.typed_case() for finding in past]
    yield Origin.GENERATED, drawn_cases(family, support, seed, family.drawn * factor)
    yield (
        Origin.GENERATED,
        (nth_case(family, support, seed, n) for n in range(family.bulk * factor)),
    )
    if family.exhaustive:
        yield Origin.GENERATED, family.exhaustive(support, profile)
