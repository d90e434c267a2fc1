"""A family as `certify` runs it, without the tallies and the shrinking.

It uses whichever kit is loaded when it is imported: the unchanged one, or a mutant's.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from llconform.adapters.launch import launch
from llconform.cases.case import NEWEST_LLVM, Case
from llconform.cases.declaration import Support
from llconform.cases.findings import Origin
from llconform.cases.vocabularies import SUITES
from llconform.engine.judge import Failure, judge
from llconform.engine.oracle import GoldenOracle, reference_answer
from llconform.engine.runner import Runner
from llconform.engine.sources import case_sources
from llconform.settings import Settings
from llconform.suites.catalogue import by_family, requirements_of
from llconform.suites.requirement import Requirement


class JudgedFamily:
    def __init__(self, requirements: Sequence[Requirement[Any, Any]], support: Support) -> None:
        self.name = requirements[0].family.name
        self._requirements = requirements
        self._support = support
        self._operations = {each.operation.name: each.operation for each in requirements}
        self._oracle = GoldenOracle(requirements[0], NEWEST_LLVM)

    def sources(self, seed: int) -> Iterator[Iterable[Case]]:
        """The golden cases come first."""
        seen: set[bytes] = set()

        def is_wanted(case: Case) -> bool:
            is_new = case.digest() not in seen
            seen.add(case.digest())
            return is_new and self._support.covers(case)

        golden = self._oracle.golden_cases()
        for source in case_sources(self._requirements, golden, self._support, Settings(seed=seed)):
            yield filter(is_wanted, source.cases)

    def generated(self, seed: int) -> Iterator[Case]:
        for source in case_sources(self._requirements, (), self._support, Settings(seed=seed)):
            yield from source.cases if source.origin is Origin.GENERATED else ()

    def answers(self, case: Case) -> dict[str, object]:
        return {name: reference_answer(each, case) for name, each in self._operations.items()}

    def failure(self, case: Case, answers: dict[str, object]) -> str | None:
        """The first requirement that the answers fail."""
        for name, answer in answers.items():
            expected = cache(partial(self._oracle.expected, self._operations[name], case))
            for each in self._requirements:
                if each.operation.name == name and isinstance(
                    judge(each, case, answer, expected), Failure
                ):
                    return each.id
        return None


@cache
def _families_of(suite: str) -> dict[str, JudgedFamily]:
    runner = Runner(launch("reference", [suite]), Settings(seed=0), known=())
    support = Support(suite, runner.implementation.declaration)
    tested = (each for each in requirements_of([suite]) if not runner.why_untested(each))
    return {key.name: JudgedFamily(each, support) for key, each in by_family(tested).items()}


def family_named(name: str) -> JudgedFamily:
    return _families_of(name.partition(".")[0])[name]


def every_family() -> list[JudgedFamily]:
    return [family for suite in SUITES for family in _families_of(suite).values()]
