"""Performs units of work, in a local process or on a Dask worker."""

import gc
import threading
import time
import traceback
from importlib.metadata import version

import msgspec
from msgspec.structs import replace

from llconform.adapters.implementation import Implementation
from llconform.adapters.launch import launch
from llconform.adapters.smoke import smoke_test
from llconform.campaign.behaviours import Behaviours
from llconform.campaign.comparison import Compared
from llconform.campaign.side import Side
from llconform.campaign.units import (
    Plan,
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
from llconform.cases.case import DIGEST_SIZE
from llconform.cases.declaration import Support
from llconform.cases.errors import CannotTest, UsageError
from llconform.cases.vocabularies import suite_of
from llconform.engine.sources import nth_case
from llconform.suites.catalogue import by_family

_ALLOCATIONS_PER_COLLECTION = 100_000
_SECONDS_PER_FULL_COLLECTION = 5.0


class Worker:
    """Keeps a plan's implementations running from one unit to the next."""

    def __init__(self, plan: Plan) -> None:
        if plan.kit != version("llconform"):
            raise CannotTest(f"a worker has llconform {version('llconform')}, not {plan.kit}")
        self.plan = plan
        self._collected = time.monotonic()
        settings = plan.settings
        self._requirements = settings.requirements()
        self._families = {f.name: (f, each) for f, each in by_family(self._requirements).items()}
        ours = self._launch(settings.implementation)
        self._sides = [Side(plan, settings.implementation, ours, ours)]
        if plan.against:
            theirs = self._launch(plan.against)
            self._sides = [
                Side(plan, settings.implementation, ours, Compared(ours, theirs)),
                Side(plan, plan.against, theirs, Compared(theirs, ours)),
            ]

    def perform(self, task: Task) -> Result:
        if isinstance(task, Survey):
            return self._survey(task)
        started = time.monotonic()
        result = self._search(task) if isinstance(task, Search) else self._shrink(task)
        result.seconds = time.monotonic() - started
        self._collect_garbage()
        return result

    def close(self) -> None:
        self._sides[0].judged.close()

    def _collect_garbage(self) -> None:
        """Modules are cyclic, and those that outlive a young collection would pile up."""
        if time.monotonic() - self._collected > _SECONDS_PER_FULL_COLLECTION:
            gc.collect()
            self._collected = time.monotonic()

    def _launch(self, spec: str) -> Implementation:
        return launch(spec, self.plan.settings.suites, self.plan.settings.supervision)

    def _survey(self, survey: Survey) -> Surveyed:
        suites = self.plan.settings.suites
        result = Surveyed([], self._sides[0].run.level, {}, [], [], {})
        for side in self._sides:
            smoke_test(side.run.implementation, suites)
            result.declarations.append(side.run.implementation.declaration)
            pinned, stale = side.pins(suites)
            result.pinned += pinned
            result.stale += stale
            result.excuses |= {
                each.path: side.run.triage.excuse(each.cause)
                for each in survey.findings
                if each.culprit == side.culprit and each.shrunk and each.cause.suite in suites
            }
        for requirement in self._requirements:
            reason = self._sides[0].run.why_untested(requirement)
            if not reason and (reason := self._sides[-1].run.why_untested(requirement)):
                reason = f"as for {self.plan.against}, {reason}"
            if reason:
                result.untested[requirement.id] = reason
        return result

    def _search(self, search: Search) -> Searched:
        family, requirements = self._families[search.family]
        requirements = [r for r in requirements if not self._sides[-1].run.why_untested(r)]
        subject, seed = self._sides[0], self.plan.settings.seed
        support = Support(suite_of(search.family), subject.judged.declaration)
        cases = (nth_case(family, support, seed, n) for n in range(search.start, search.stop))
        losses, behaviours = subject.judged.losses, Behaviours()
        kept = list(cases) if self.plan.against else []
        result, charged, samples, trouble = subject.search(
            requirements, kept or cases, search.suspects, behaviours.observe
        )
        if isinstance(subject.judged, Compared):
            disputed = [case for case in kept if case.digest() in subject.judged.disputed]
            theirs = self._sides[1].search(requirements, disputed, search.suspects)
            charged += theirs.charged
            samples += theirs.samples
            trouble = trouble or theirs.trouble
            self._forget_disputes()
        return Searched(
            cases=len(result.digests) // DIGEST_SIZE,
            total_size=result.total_size,
            census=result.census,
            behaviours=behaviours.stored(),
            requirements=[replace(each, statement="") for each in result.requirements],
            charged=charged,
            samples=samples,
            trouble=trouble,
            losses=subject.judged.losses - losses,
        )

    def _shrink(self, shrink: Shrink) -> Shrunk:
        side = next(each for each in self._sides if each.culprit == shrink.sample.culprit)
        finding = side.shrink(shrink.sample, shrink.suspects)
        self._forget_disputes()
        return Shrunk(finding)

    def _forget_disputes(self) -> None:
        for side in self._sides:
            if isinstance(side.judged, Compared):
                side.judged.disputed.clear()


# One per process: Dask may call from several threads, and the work is bound by the processor.
_lock = threading.Lock()
_worker: Worker | None = None


def perform(message: bytes) -> bytes:
    """From a `Unit` to its `Result`, both as JSON."""
    with _lock:
        return msgspec.json.encode(_perform(message))


def _perform(message: bytes) -> Result:
    global _worker
    try:
        unit = msgspec.json.decode(message, type=Unit)
        if _worker is None or _worker.plan != unit.plan:
            _release()
            _worker = Worker(unit.plan)
            # A batch of cases lives just long enough to be traversed again and again for nothing.
            gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        return _worker.perform(unit.task)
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
