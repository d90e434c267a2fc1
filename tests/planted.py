"""Runs planted faults (`tests/faults/SUITE.py`) through what a default `certify` runs."""

import os
from functools import cache, partial
from importlib import import_module
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from llconform.adapters.adapter import Adapter
from llconform.adapters.implementation import Supervision
from llconform.adapters.in_process import InProcess
from llconform.adapters.reference import WholeReference
from llconform.cases.declaration import Support
from llconform.cases.vocabularies import SUITES
from llconform.engine.family_run import FamilyRun
from llconform.engine.oracle import GoldenOracle
from llconform.engine.runner import Runner
from llconform.engine.sources import case_sources
from llconform.settings import Settings
from llconform.suites.catalogue import by_family, requirements_of
from llconform.triage.budget import Budget
from llconform.triage.ledger import merged

SUITES_WITH_FAULTS = [
    s for s in SUITES if Path(__file__).with_name("faults").joinpath(f"{s}.py").exists()
]


def faults_of(suite):
    return import_module(f"faults.{suite}").FAULTS


class _Caught(BaseException):
    pass


class _StoppingAtOnce:
    budget = Budget()

    def admit(self, failure, origin, probe, is_random):
        raise _Caught


_oracle = cache(GoldenOracle)


def _run(adapter_class, suite, seed, known=None):
    settings = Settings(implementation="py:planted", suites=(suite,), seed=seed, known=known)
    return Runner(InProcess(adapter_class(), Supervision(timeout=5)), settings)


def family_results(adapter_class, suite, seed, known=None):
    run = _run(adapter_class, suite, seed, known)
    return map(run.family, by_family(requirements_of([suite])).values())


def is_caught(adapter_class, suite, seed):
    """Any failure fails the run, so there is no need to shrink it or to go on."""
    run = _run(adapter_class, suite, seed)
    support = Support(suite, run.implementation.declaration)
    feeds = []
    tested = (each for each in requirements_of([suite]) if not run.why_untested(each))
    for requirements in by_family(tested).values():
        oracle = _oracle(requirements[0], support.llvm_version)
        family = FamilyRun(requirements, run.implementation, oracle, _StoppingAtOnce())
        sources = case_sources(requirements, oracle.golden_cases(), support, run.settings)
        feeds.append((family, sources))
    try:
        # A source at a time across the families, since golden cases cost nothing to make.
        while feeds:
            family, sources = feeds.pop(0)
            for source in islice(sources, 1):
                family.feed(source)
                feeds.append((family, sources))
    except _Caught:
        return True
    return False


def findings_of(adapter_class, suite, seed, known=None):
    families = family_results(adapter_class, suite, seed, known)
    return merged(finding for family in families for finding in family.findings)


class Pair(Adapter):
    """`PAIR` names a suite, two of its faults, and whether the first is `alone` or it has `both`.

    Where both faults would show, the first one does. Two faulty passes run one after the other.
    """

    def __init__(self):
        suite, *names, which = os.environ["PAIR"].split()
        self._faults = [faults_of(suite)[name]() for name in names]
        self._sound = WholeReference([suite]).handlers()
        self._is_alone = which == "alone"
        self.level = max(each.level for each in self._faults)
        self.lacks = sorted(set(self._faults[0].lacks).intersection(self._faults[1].lacks))

    def handlers(self):
        first, second = (each.handlers() for each in self._faults)
        names = [n for n in first | second if n in first | self._sound or not self._is_alone]
        return {name: partial(self._answer, name, first, second) for name in names}

    def _answer(self, name, first, second, case):
        if name not in first:
            return (self._sound if self._is_alone else second)[name](case)
        answer = first[name](case)
        if self._is_alone or name not in second:
            return answer
        if name not in self._sound:
            return second[name](replace(case, text=answer.text))
        return second[name](case) if answer == self._sound[name](case) else answer


def __getattr__(name):
    """`py:planted:SUITE__FAULT` is a fault as an IMPL, with `_` for each `-` of its name."""
    suite, _, wanted = name.partition("__")
    faults = faults_of(suite) if suite in SUITES_WITH_FAULTS else {}
    for fault, adapter_class in faults.items():
        if fault.replace("-", "_") == wanted:
            return adapter_class
    raise AttributeError(name)
