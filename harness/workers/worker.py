"""Performs units of work, in a local process or on a Dask worker."""

import gc
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any

import msgspec

from llconform.adapters.fingerprints import refuse_same_code
from llconform.adapters.implementation import Implementation
from llconform.adapters.launch import launch
from llconform.adapters.smoke import smoke_test
from llconform.cases.case import Case
from llconform.cases.declaration import Support
from llconform.cases.errors import CannotTest, UsageError
from llconform.cases.findings import Finding
from llconform.cases.vocabularies import suite_of
from llconform.engine.feature_coverage import FeatureCoverage
from llconform.engine.sources import Source, nth_case, seeded_cases
from llconform.suites.catalogue import by_family
from llconform.suites.requirement import Family
from llconform.workers.comparison import Compared
from llconform.workers.feedback import Feedback
from llconform.workers.side import Side
from llconform.workers.units import (
    Certify,
    Found,
    Plan,
    Recheck,
    Rechecked,
    Result,
    Search,
    Searched,
    Shrink,
    Shrunk,
    Survey,
    Surveyed,
    Task,
    Trouble,
    Unit,
)

Announce = Callable[[Finding], None]
_ALLOCATIONS_PER_COLLECTION = 30_000
_SECONDS_PER_FULL_COLLECTION = 5.0
#: One generated case in so many may meet the known bugs that `certify` keeps clear of.
_UNSTEADY_EVERY = 4


class Worker:
    """Keeps a plan's implementations running from one unit to the next."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._collected = time.process_time()
        settings = plan.settings
        self._requirements = settings.requirements()
        self._families = {f.name: (f, each) for f, each in by_family(self._requirements).items()}
        ours = self._launch(settings.implementation)
        self._numbering = ours.coverage.numbering if ours.coverage else ""
        self._feedback = (
            Feedback(ours, ours.coverage) if ours.coverage and self._numbering else None
        )
        self._sides = [Side(plan, ours, ours)]
        if plan.against:
            theirs = self._launch(plan.against, is_baseline=True)
            self._sides = [
                Side(plan, ours, Compared(ours, theirs)),
                Side(plan, theirs, Compared(theirs, ours), is_baseline=True),
            ]

    def perform(self, task: Task, announce: Announce = lambda finding: None) -> Result:
        started = time.monotonic()
        match task:
            case Survey():
                return self._survey(task)
            case Recheck(findings):
                return Rechecked([self._side_of(each).recheck(each) for each in findings])
            case Shrink(finding, suspects):
                return Shrunk(self._side_of(finding).shrink(finding, suspects))
            case Certify():
                searched = self._certify(task, announce)
            case Search():
                searched = self._search(task)
        searched.seconds = time.monotonic() - started
        self._collect_garbage()
        return searched

    @cached_property
    def fingerprints(self) -> list[str]:
        return [side.run.implementation.fingerprint() for side in self._sides]

    def close(self) -> None:
        self._sides[0].judged.close()

    def _collect_garbage(self) -> None:
        """Modules are cyclic, and those that outlive a young collection would pile up."""
        if time.process_time() - self._collected > _SECONDS_PER_FULL_COLLECTION:
            gc.collect()
            if not gc.get_freeze_count():
                gc.freeze()  # By now that is mostly code and tables, which never go.
            self._collected = time.process_time()

    def _launch(self, spec: str, is_baseline: bool = False) -> Implementation:
        settings = self.plan.settings
        supervision = replace(settings.supervision, coverage=settings.feedback and not is_baseline)
        return launch(spec, settings.suites, supervision, is_baseline=is_baseline)

    def _side_of(self, finding: Finding) -> Side:
        return next(each for each in self._sides if each.culprit == finding.culprit)

    def _survey(self, survey: Survey) -> Surveyed:
        runs = [side.run for side in self._sides]
        if self.plan.against:
            refuse_same_code(runs[0].implementation, runs[1].implementation)
        for run in runs:
            smoke_test(run.implementation, self.plan.settings.suites)
        untested = {}
        for requirement in self._requirements:
            if reason := runs[0].why_untested(requirement):
                untested[requirement.id] = reason
            elif reason := runs[-1].why_untested(requirement):
                untested[requirement.id] = f"as for {self.plan.against}, {reason}"
        return Surveyed(
            declarations=[run.implementation.declaration for run in runs],
            fingerprints=self.fingerprints if survey.is_remote else [],
            level=runs[0].level,
            untested=untested,
            excuses=self._sides[0].excuses(),
            stale=[entry for run in runs for entry in run.stale(self._requirements)],
            coverage=self._numbering,
        )

    def _certify(self, task: Certify, announce: Announce) -> Searched:
        run = self._sides[0].run
        run.triage.learn(task.suspects)
        run.triage.announce = announce
        return Searched(run.family(self._families[task.family][1]))

    def _search(self, search: Search) -> Searched:
        family, requirements = self._families[search.family]
        runs = [side.run for side in self._sides]
        requirements = [r for r in requirements if not any(run.why_untested(r) for run in runs)]
        subject, cases = self._sides[0], self._cases(family, search)
        restarts, behaviours = subject.judged.restarts, FeatureCoverage()
        if feedback := self._feedback if search.coverage == self._numbering else None:
            feedback.learn(search.known_points)
            cases = feedback.watching(cases)
        if isinstance(subject.judged, Compared):
            cases = list(subject.judged.unbundled(requirements, cases))
        result = subject.search(requirements, cases, search.suspects, behaviours.observe)
        if isinstance(subject.judged, Compared):
            disputed = [case for case in cases if case.digest() in subject.judged.disputed]
            theirs = self._sides[1].search(requirements, disputed, search.suspects)
            result.findings = result.findings + theirs.findings
            result.trouble = result.trouble or theirs.trouble
            self._forget_disputes()
        searched = Searched(result, behaviours.stored(), subject.judged.restarts - restarts)
        if feedback and not result.trouble:
            # The mutants of a case that fails would mostly fail as it does.
            keeps = subject.has_passed if search.keeps else None
            searched.discoveries = feedback.discoveries(family, keeps)
        return searched

    def _cases(self, family: Family[Any], search: Search) -> Iterable[Case]:
        support = Support(suite_of(search.family), self._sides[0].judged.declaration)
        seed, indices = self.plan.settings.seed, range(search.start, search.stop)
        if search.source is Source.GENERATED:
            return (nth_case(family, support, seed, n, n % _UNSTEADY_EVERY > 0) for n in indices)
        return (
            case
            for index, seeds in zip(indices, search.seeds, strict=False)
            for case in seeded_cases(family, search.source, support, seed, index, seeds)
        )

    def _forget_disputes(self) -> None:
        for side in self._sides:
            if isinstance(side.judged, Compared):
                side.judged.disputed.clear()


class _AnyUnit(msgspec.Struct):
    """As much of a unit as every version of the kit can read."""

    plan: dict[str, object]


@cache
def _own_version() -> str:
    return version("llconform")


# One per process: Dask may call from several threads, and the work is bound by the processor.
_lock = threading.Lock()
_worker: Worker | None = None


def perform(message: bytes, send: Callable[[bytes], None] = lambda news: None) -> bytes:
    """From a `Unit` to its `Result`, both as JSON. `send` takes what is `Found` on the way."""
    with _lock:
        result = _perform(message, lambda finding: send(msgspec.json.encode(Found(finding))))
        return msgspec.json.encode(result)


def _perform(message: bytes, announce: Announce) -> Result:
    global _worker
    try:
        if (kit := msgspec.json.decode(message, type=_AnyUnit).plan["kit"]) != _own_version():
            return Trouble(f"a worker has llconform {_own_version()}, not {kit}", is_foreign=True)
        unit = msgspec.json.decode(message, type=Unit)
        if _worker is None or _worker.plan != unit.plan:
            _release()
            _worker = Worker(unit.plan)
            # A batch of cases lives just long enough to be traversed again and again for nothing.
            gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        if unit.fingerprints and unit.fingerprints != _worker.fingerprints:
            spec = unit.plan.settings.implementation
            return Trouble(f"a worker has another version or build of {spec}", is_foreign=True)
        return _worker.perform(unit.task, announce)
    except (CannotTest, UsageError) as error:
        problem, is_usage = str(error), isinstance(error, UsageError)
    except Exception:
        problem, is_usage = f"llconform failed:\n{traceback.format_exc(limit=-8)}", False
    return Trouble(problem.encode(errors="backslashreplace").decode(), is_usage)


def release_soon() -> None:
    """End this process's implementations, once the unit that it is performing is done."""

    def release() -> None:
        with _lock:
            _release()

    threading.Thread(target=release, daemon=True).start()


def _release() -> None:
    global _worker
    if _worker:
        _worker.close()
    _worker = None
