"""Hands a plan's units to a pool, and decodes what comes back."""

import itertools
import sys
import time
from typing import TypeVar

import msgspec

from llconform.cases.errors import CannotTest
from llconform.cases.findings import Finding
from llconform.reports.text import printable
from llconform.workers.pool import Pool
from llconform.workers.units import (
    Plan,
    Recheck,
    Rechecked,
    Result,
    Survey,
    Surveyed,
    Task,
    Trouble,
    Unit,
    decode_result,
)

MOST_TRIES = 3
_POLL = 0.2
_WAIT_FOR_WORKERS = 120.0
#: For a cluster's worker to build and start the implementation, or to ask old findings again.
_PATIENCE = 1200.0
#: One pool may serve several dispatchers in turn.
_TICKETS = itertools.count()

T = TypeVar("T")


class Dispatcher:
    """It starts by having one worker survey the implementation. All others must have the same."""

    def __init__(self, plan: Plan, pool: Pool) -> None:
        self.plan, self.pool = plan, pool
        self._staffed = time.monotonic()
        self._refusal = ""
        self._fingerprints: list[str] = []
        self.survey = self.call(Survey(pool.is_remote), Surveyed)
        self._fingerprints = self.survey.fingerprints

    def submit(self, task: Task) -> int:
        ticket = next(_TICKETS)
        self.pool.submit(ticket, msgspec.json.encode(Unit(self.plan, task, self._fingerprints)))
        return ticket

    def collect(self) -> list[tuple[int, Result | None]]:
        """None stands for a result that was lost with its worker."""
        results = [
            (ticket, None if message is None else decode_result(message))
            for ticket, message in self.pool.collect(_POLL)
        ]
        for ticket, result in results:
            if isinstance(result, Trouble) and result.is_foreign:
                self._refusal = result.message
                self.pool.exclude(ticket)
                print(f"llconform: {printable(result.message)}, and is not used", file=sys.stderr)
        self._expect_workers()
        return results

    def recheck(self, findings: list[Finding]) -> list[Finding]:
        return self.call(Recheck(findings), Rechecked).findings if findings else []

    def call(self, task: Task, kind: type[T]) -> T:
        """Wait for one unit. The results of any that were left under way are dropped."""
        tries = 0
        while tries < MOST_TRIES:
            while not self.pool.has_room():
                self.collect()
            if isinstance(result := self._awaited(self.submit(task)), kind):
                return result
            if isinstance(result, Trouble) and not result.is_foreign:
                raise result.as_error()
            tries += result is None
        raise CannotTest("workers die as they start; on a cluster, does each have llconform?")

    def _awaited(self, ticket: int) -> Result | None:
        deadline = time.monotonic() + _PATIENCE
        while ticket not in (results := dict(self.collect())):
            if self.pool.is_remote and time.monotonic() > deadline:
                self.pool.abandon(ticket)
                return None
        return results[ticket]

    def _expect_workers(self) -> None:
        if self.pool.workers():
            self._staffed = time.monotonic()
        elif time.monotonic() - self._staffed > _WAIT_FOR_WORKERS:
            advice = self._refusal or "start some with `dask worker`"
            raise CannotTest(f"the scheduler has no workers that can be used: {advice}")
