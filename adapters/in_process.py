"""Runs a trusted Python adapter, such as the reference, without a process of its own."""

import signal
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from llconform.adapters.adapter import Adapter, Unsupported
from llconform.adapters.crash_sites import site_of_error
from llconform.adapters.declarations import accepted
from llconform.adapters.implementation import Implementation, Supervision
from llconform.adapters.loading import fingerprint_of
from llconform.cases.case import AnswerT, Case, CaseT, Operation
from llconform.cases.outcomes import NoAnswer, Outcome


class _Overdue(BaseException):
    """Not an `Exception`, so that the code which it interrupts cannot swallow it."""


def _interrupt(*_: object) -> None:
    raise _Overdue


def call(handler: Callable[[Any], AnswerT], case: object) -> AnswerT | NoAnswer:
    try:
        return handler(case)
    except Unsupported as refusal:
        return NoAnswer(Outcome.UNSUPPORTED, str(refusal))
    except Exception as error:
        # Enough frames of a stack overflow to show which functions recur.
        depth = 40 if isinstance(error, RecursionError) else 6
        frames = traceback.format_tb(error.__traceback__.tb_next, limit=-depth)  # type: ignore[union-attr]
        detail = f"{type(error).__name__}: {error}\n{''.join(frames)}".rstrip()
        return NoAnswer(Outcome.CRASH, detail, site=site_of_error(detail))


class InProcess(Implementation):
    def __init__(self, adapter: Adapter, supervision: Supervision | None = None) -> None:
        super().__init__(supervision or Supervision())
        self.declaration = accepted(adapter.declaration())
        self._adapter = adapter
        self._handlers = adapter.handlers()

    def ask(
        self, operation: Operation[CaseT, AnswerT], cases: Sequence[CaseT]
    ) -> Iterator[AnswerT | NoAnswer]:
        done = 0
        while done < len(cases):
            replies = self._until_overdue(self._handlers[operation.name], cases[done:])
            done += len(replies)
            yield from replies

    def close(self) -> None:
        """There is no process to end."""

    def fingerprint(self) -> str:
        return fingerprint_of(self._adapter, modules=(), libraries=())

    def _until_overdue(
        self, handler: Callable[[Any], AnswerT], cases: Sequence[Case]
    ) -> list[AnswerT | NoAnswer]:
        if threading.current_thread() is not threading.main_thread():
            return [call(handler, case) for case in cases]  # Only the main thread gets signals.
        replies: list[AnswerT | NoAnswer] = []
        seconds = self.timeout
        # The timer counts CPU time: it leaves SIGALRM to others, and a stall needs no second try.
        before = signal.signal(signal.SIGPROF, _interrupt)
        try:
            for case in cases:
                seconds = self.confirming_timeout(case) or self.timeout
                signal.setitimer(signal.ITIMER_PROF, seconds)
                replies.append(call(handler, case))
        except _Overdue:
            self.restarts += 1
            if len(replies) < len(cases):
                detail = f"no answer in {seconds:g} s"
                replies.append(NoAnswer(Outcome.TIMEOUT, detail, restarted=True))
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.signal(signal.SIGPROF, before)
        return replies
