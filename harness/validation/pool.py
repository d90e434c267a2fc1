"""A pool of processes that stops with its parent."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import TypeVar

from llconform.cases.errors import CannotTest

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def mapped(
    work: Callable[[_Item], _Result],
    items: Iterable[_Item],
    jobs: int,
    prepare: Callable[[], object] | None = None,
) -> Generator[_Result, None, None]:
    """The results in order. Each process calls `prepare` first."""
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(jobs, context, _set_up_worker, (prepare,))
    try:
        yield from pool.map(partial(_in_worker, work), items)
    except BrokenProcessPool as error:
        raise CannotTest(
            "a worker was killed, perhaps for lack of memory; try fewer --jobs"
        ) from error
    except BaseException:
        for worker in multiprocessing.active_children():
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _set_up_worker(prepare: Callable[[], object] | None) -> None:
    """The parent decides when to stop. Leaving by an exception stops a busy implementation too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if prepare:
        prepare()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))


def _in_worker(work: Callable[[_Item], _Result], item: _Item) -> _Result:
    try:
        return work(item)
    except SystemExit:  # The pool would report it, and go on with the next item.
        os._exit(1)
