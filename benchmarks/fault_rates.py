"""What a case of each family costs, and how likely it is to show each planted fault."""

import sys
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from time import process_time
from typing import Any

import psutil
from msgspec import Struct

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from planted import SUITES_WITH_FAULTS, faults_of

from llconform.adapters.implementation import Supervision
from llconform.adapters.in_process import InProcess
from llconform.adapters.reference import WholeReference
from llconform.cases.case import Case
from llconform.cases.declaration import Support
from llconform.cases.findings import Finding, Origin
from llconform.cases.vocabularies import suite_of
from llconform.engine.family_run import FamilyRun
from llconform.engine.judge import Failure
from llconform.engine.oracle import Oracle
from llconform.engine.probe import Probe
from llconform.engine.runner import Runner
from llconform.engine.sources import CaseSource, nth_case
from llconform.settings import Settings
from llconform.suites.catalogue import by_family
from llconform.suites.requirement import Requirement
from llconform.triage.budget import Budget
from llconform.workers.units import Plan, Search, Survey, Surveyed
from llconform.workers.worker import Worker

_PACING_SECONDS = 0.15
_ENOUGH_HITS = 20


class Rates(Struct):
    #: By family, in processor time, LLVM's included.
    seconds_per_case: dict[str, float]
    #: By fault, and then by the families that met it.
    chances: dict[str, dict[str, float]]


def measure(seed: int, seconds_per_fault: float) -> Rates:
    paces, chances = _paces(seed), {}
    for suite in SUITES_WITH_FAULTS:
        own = {family: pace for family, pace in paces.items() if suite_of(family) == suite}
        chances |= _chances(suite, seed, own, seconds_per_fault)
    return Rates(paces, chances)


def _paces(seed: int) -> dict[str, float]:
    settings = Settings(implementation="llvm:22", seed=seed)
    worker = Worker(Plan(settings, None, (), version("llconform")))
    survey = worker.perform(Survey())
    assert isinstance(survey, Surveyed)
    tested = (each for each in settings.requirements() if each.id not in survey.untested)
    paces = {}
    for family in (each.name for each in by_family(tested) if each.weight):
        worker.perform(Search(family, 0, 4, []))
        started, done = _processor_time(), 4
        while (seconds := _processor_time() - started) < _PACING_SECONDS:
            worker.perform(Search(family, done, 3 * done, []))
            done *= 3
        paces[family] = seconds / (done - 4)
    worker.close()
    return paces


def _processor_time() -> float:
    everyone = psutil.Process(), *psutil.Process().children()
    return sum(sum(each.cpu_times()[:4]) for each in everyone)


class _Hits:
    """A triage that only notes which cases failed."""

    def __init__(self) -> None:
        self.budget = Budget()
        self.cases: set[bytes] = set()

    def admit(self, failure: Failure, origin: Origin, probe: Probe, is_random: bool) -> Finding:
        self.cases.add(failure.case.digest())
        return failure.as_finding(origin)


def _hits(run: Runner, requirements: Sequence[Requirement[Any, Any]], cases: list[Case]) -> int:
    failed = _Hits()
    if tested := [each for each in requirements if not run.why_untested(each)]:
        FamilyRun(tested, run.implementation, Oracle(), failed).feed(
            CaseSource(cases, Origin.GENERATED)
        )
    return sum(case.digest() in failed.cases for case in cases)


def _chances(
    suite: str, seed: int, paces: dict[str, float], seconds: float
) -> dict[str, dict[str, float]]:
    """In rounds that give every family the same time, until a fault has enough hits or time."""
    settings = Settings(suites=(suite,), seed=seed)
    support = Support(suite, WholeReference([suite]).declaration())
    families = {
        f: each for f, each in by_family(settings.requirements()).items() if f.name in paces
    }
    runs = {
        f"{suite} {fault}": Runner(InProcess(adapter(), Supervision(timeout=0.3)), settings)
        for fault, adapter in faults_of(suite).items()
    }
    hits: dict[str, Counter[str]] = {fault: Counter() for fault in runs}
    spent = dict.fromkeys(runs, 0.0)
    tried: Counter[str] = Counter()
    chances = {}
    while runs:
        for family, requirements in families.items():
            start = tried[family.name]
            tried[family.name] += max(1, round(0.3 / len(families) / paces[family.name]))
            cases = [nth_case(family, support, seed, n) for n in range(start, tried[family.name])]
            for fault, run in runs.items():
                started = process_time()
                hits[fault][family.name] += _hits(run, requirements, cases)
                spent[fault] += process_time() - started
        for fault in [f for f in runs if hits[f].total() >= _ENOUGH_HITS or spent[f] > seconds]:
            chances[fault] = {name: count / tried[name] for name, count in (+hits[fault]).items()}
            del runs[fault]
    return chances
