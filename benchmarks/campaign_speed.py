"""The speed of campaigns on one core, as multiples of B, and the gain from a second worker.

B is the rate of `llvm-stress -size 100 | opt -passes=verify` on the same core.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from llconform.adapters.llvm.installs import Install, find_llvm
from llconform.cases.cfg import GraphUpdates
from llconform.cases.ppc import PassCase
from llconform.suites.catalogue import requirements_of

#: For each suite: the multiple of B, the least mean size, and whether it is steps that count.
TARGETS = {
    "cfg": (140, 12, False),
    "text": (15, 100, False),
    "ppc": (350, 0, False),
    "bitvector": (2000, 0, True),
}
#: Their cases are many graphs or many blocks each, which the targets are not about.
COMPOUND = (PassCase, GraphUpdates)
TWO_WORKERS = 1.8


def baseline(llvm: Install, seconds: float) -> float:
    stress, opt = (shlex.quote(str(llvm.tool(name))) for name in ("llvm-stress", "opt"))
    started, cases = time.monotonic(), 0
    while time.monotonic() - started < seconds:
        pipeline = f"{stress} -size 100 -seed {cases} | {opt} -passes=verify -disable-output"
        subprocess.run(pipeline, shell=True, check=True)
        cases += 1
    return cases / (time.monotonic() - started)


def campaign(llvm: Install, suite: str, seconds: float, *more: str) -> dict[str, Any]:
    with TemporaryDirectory() as out:
        options = [f"--suite={suite}", f"--for={seconds}s", f"--out={out}", *more]
        every = requirements_of([suite])
        simple = [each for each in every if each.operation.case_type not in COMPOUND]
        options += [f"--only={each.id}" for each in simple if len(simple) < len(every)]
        command = [sys.executable, "-m", "llconform", "fuzz", llvm.spec, *options]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode > 1:  # It may find a bug.
            sys.exit(done.stderr)
        return dict(json.loads(Path(out, "report.json").read_text()))


@contextmanager
def dask_cluster(workers: int) -> Iterator[str]:
    from distributed import LocalCluster

    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=workers, **options) as cluster:
        yield cluster.scheduler_address


def rate_with(llvm: Install, suite: str, seconds: float, workers: int, *, on_dask: bool) -> float:
    with dask_cluster(workers) if on_dask else nullcontext("") as address:
        where = [f"--scheduler={address}"] * on_dask
        report = campaign(llvm, suite, seconds, f"--jobs={workers}", *where)
    return float(report["cases"] / report["seconds"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--suite", action="append", choices=TARGETS)
    parser.add_argument("--workers", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    llvm, cores, missed = find_llvm("22"), os.sched_getaffinity(0), 0
    os.sched_setaffinity(0, {min(cores)})
    b = baseline(llvm, arguments.seconds / 3)
    print(f"B: {b:.1f} cases/s", flush=True)
    for suite in arguments.suite or TARGETS:
        multiple, least_size, counts_steps = TARGETS[suite]
        report = campaign(llvm, suite, arguments.seconds, "--jobs=1")
        size = report["mean_size"][suite]
        rate = report["cases"] / report["seconds"] * (size if counts_steps else 1)
        print(f"{suite}: {rate:,.0f}/s = {rate / b:,.1f} B (target {multiple}), mean size {size}")
        missed += rate < multiple * b or size < least_size
    for on_dask in (False, True) if arguments.workers else ():
        os.sched_setaffinity(0, {min(cores)})
        one = rate_with(llvm, "cfg", arguments.seconds, 1, on_dask=on_dask)
        os.sched_setaffinity(0, cores)
        gain = rate_with(llvm, "cfg", arguments.seconds, 2, on_dask=on_dask) / one
        kind = "Dask" if on_dask else "local"
        print(f"two {kind} workers: {gain:.2f} times one (target {TWO_WORKERS})", flush=True)
        missed += gain < TWO_WORKERS
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
