"""Workers of a Dask distributed scheduler. They need llconform and the implementation, no files.

Each unit is tied to one idle worker. So Dask never runs it again elsewhere, which would multiply
the coordinator's own retries, and a worker that is paused, hung or of another version can be left
out.
"""

import logging
import queue
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple

from llconform.cases.errors import CannotTest, UsageError
from llconform.workers import worker
from llconform.workers.pool import Pool

_CONNECT_SECONDS = 15
_REFRESH_EVERY = 1.0
#: Dask pauses a worker that nears its memory limit, and nothing here would ever free that memory.
_LONGEST_PAUSE = 5.0


class _Worker(NamedTuple):
    address: str
    #: Tells it from a replacement at the same address.
    folder: str


class _Running(NamedTuple):
    worker: _Worker
    unit: bytes
    future: Any


class ClusterPool(Pool):
    def __init__(self, address: str, jobs: int | None) -> None:
        """`jobs` is the most workers to keep busy, or None for all."""
        try:
            import distributed
        except ModuleNotFoundError:
            raise CannotTest(
                "--scheduler needs Dask: install llconform's `cluster` extra"
            ) from None
        for name in ("distributed", "distributed.client"):  # They log what we report ourselves.
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        self._address, self._jobs = address, jobs
        dask: Any = distributed
        try:
            self._client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (ValueError, TypeError) as error:
            raise UsageError(f"cannot use the scheduler address {address!r}: {error}") from error
        except OSError as error:
            raise CannotTest(f"cannot reach the scheduler at {address}: {error}") from error
        self._waiting: dict[int, bytes] = {}
        self._running: dict[int, _Running] = {}
        self._finished: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()
        self._last_collected: dict[int, _Worker] = {}
        self._refreshed = -_REFRESH_EVERY
        #: Each worker that is present, and when it was last seen not to be paused.
        self._present: dict[_Worker, float] = {}
        self._used: set[_Worker] = set()
        self._excluded: set[_Worker] = set()

    def workers(self) -> int:
        count = len(self._usable())
        return min(count, self._jobs or count)

    def has_room(self) -> bool:
        if self._jobs and len(self._running) >= self._jobs:
            return False
        return not self._waiting and bool(self._idle())

    def submit(self, ticket: int, unit: bytes) -> None:
        self._waiting[ticket] = unit
        self._dispatch()

    def collect(self, timeout: float) -> list[tuple[int, bytes | None]]:
        self._dispatch()
        if lost := [t for t, each in self._running.items() if each.worker not in self._present]:
            for ticket in lost:
                self._cancel(ticket)
            return [(ticket, None) for ticket in lost]
        try:
            ticket, future = self._finished.get(timeout=timeout)
        except queue.Empty:
            return []
        if ticket not in self._running or self._running[ticket].future is not future:
            return []
        self._last_collected = {ticket: self._running.pop(ticket).worker}
        try:
            return [(ticket, future.result(timeout=_CONNECT_SECONDS))]
        except Exception:  # Its worker or the scheduler has died, in one of many ways.
            self._connected()
            future.release()
            return [(ticket, None)]

    def abandon(self, ticket: int) -> None:
        if self._waiting.pop(ticket, None) is None:
            self._replace(self._cancel(ticket).worker)

    def exclude(self, ticket: int) -> None:
        if ticket in self._last_collected:
            self._excluded.add(self._last_collected[ticket])

    def close(self) -> None:
        with suppress(Exception):  # The campaign is saved, whatever has become of the cluster.
            client = self._connected()
            client.cancel([each.future for each in self._running.values()])
            used = [each.address for each in self._used & self._present.keys()]
            client.run(worker.release_soon, workers=used, on_error="ignore", callback_timeout=5)
        with suppress(Exception):
            self._client.close(timeout=5)

    def _usable(self) -> list[_Worker]:
        self._refresh()
        active = (each for each, seen in self._present.items() if seen == self._refreshed)
        return [each for each in active if each not in self._excluded]

    def _idle(self) -> list[_Worker]:
        """Those that already run the implementation come first."""
        usable = self._usable()
        busy = {each.worker for each in self._running.values()}
        return sorted(set(usable) - busy, key=lambda each: each not in self._used)

    def _dispatch(self) -> None:
        for chosen, ticket in zip(self._idle(), list(self._waiting), strict=False):
            unit = self._waiting.pop(ticket)
            future = self._connected().submit(
                worker.perform, unit, pure=False, retries=0, workers=[chosen.address]
            )
            future.add_done_callback(lambda done, ticket=ticket: self._finished.put((ticket, done)))
            self._running[ticket] = _Running(chosen, unit, future)
            self._used.add(chosen)

    def _refresh(self) -> None:
        if time.monotonic() - self._refreshed < _REFRESH_EVERY:
            return
        try:
            client = self._connected()
            listed = client.sync(client.scheduler.identity, callback_timeout=_CONNECT_SECONDS)
        except OSError as error:
            raise self._scheduler_lost() from error
        now = self._refreshed = time.monotonic()
        before, self._present = self._present, {}
        for address, details in listed["workers"].items():
            each = _Worker(address, details["local_directory"])
            self._present[each] = now if details["status"] == "running" else before.get(each, 0.0)
            is_ours = each in self._used and each not in self._excluded
            if is_ours and now - self._present[each] > _LONGEST_PAUSE:
                for ticket in [t for t, running in self._running.items() if running.worker == each]:
                    self._waiting[ticket] = self._cancel(ticket).unit
                self._replace(each)

    def _cancel(self, ticket: int) -> _Running:
        running = self._running.pop(ticket)
        running.future.release()
        return running

    def _replace(self, which: _Worker) -> None:
        """It gets no more units. If it has a nanny, that starts another in its place."""

        def restart() -> None:
            with suppress(Exception):
                self._client.restart_workers([which.address], timeout=60, raise_for_error=False)

        self._excluded.add(which)
        threading.Thread(target=restart, daemon=True).start()

    def _connected(self) -> Any:
        if self._client.status != "running":
            raise self._scheduler_lost()
        return self._client

    def _scheduler_lost(self) -> CannotTest:
        return CannotTest(f"lost the scheduler at {self._address}; the same command resumes")
