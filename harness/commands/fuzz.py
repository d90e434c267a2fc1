"""`llconform fuzz`"""

import re
import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from typing import Annotated

from typer import Exit, Option

from llconform import output
from llconform.adapters.implementation import Supervision
from llconform.adapters.launch import check_spec
from llconform.campaign.coordinator import Coordinator
from llconform.campaign.progress import progress_display
from llconform.campaign.record import Record
from llconform.cases.errors import CannotTest, UsageError
from llconform.commands import options
from llconform.commands.write_known import KnownWriter
from llconform.cores import chosen_jobs
from llconform.corpus.known import read_known
from llconform.reports.model import Report
from llconform.reports.terminal import plain_console, print_report
from llconform.settings import Settings, chosen_seed, chosen_suites
from llconform.workers.cluster import ClusterPool
from llconform.workers.dispatch import Dispatcher
from llconform.workers.local import LocalPool
from llconform.workers.units import Plan

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d+(?:\.\d+)?)\s*([dhms])\s*"


def fuzz(
    implementation: options.Impl,
    duration: Annotated[
        str, Option("--for", metavar="DURATION", help="How long to run: 30s, 10m, 8h or 1h30m.")
    ],
    suite: options.Suites = None,
    only: options.Only = None,
    corpus: options.Corpus = None,
    against: Annotated[
        str | None,
        Option(metavar="IMPL", help="Report only where this implementation answers differently."),
    ] = None,
    passes: options.Passes = None,
    triples: options.Triples = None,
    cpus: options.CPUs = None,
    pass_plugins: options.PassPlugins = None,
    llvm_options: options.LLVMOptions = None,
    level: options.Levels = None,
    seed: Annotated[
        int | None,
        Option(min=0, metavar="N", help="Fixes the cases. Default: the folder's, or a new one."),
    ] = None,
    feedback: Annotated[
        bool, Option(help="Mutate the cases that reach new code, if the implementation tells.")
    ] = True,
    jobs: options.Jobs = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
    ] = None,
    known: options.Known = None,
    known_to_write: options.WriteKnown = None,
    out: options.Out = options.DEFAULT_OUT,
    timeout: options.Timeout = Supervision.timeout,
    memory_limit: options.MemoryLimit = Supervision.memory_limit,
) -> None:
    """Search for failures for a given time.

    The same command on the same --out goes on from where it stopped. Ctrl-C writes the report.

    \b
    llconform fuzz llvm:22 --for 8h --out night
    llconform fuzz llvm:22 --corpus llvm/test/Transforms --for 1h
    llconform fuzz llvm:path/to/fork/build --against llvm:22 --for 8h
    """
    seconds = _seconds(duration)
    suites = chosen_suites(suite, passes=passes, triples=triples, cpus=cpus)
    if against and not scheduler:  # Now, and not after the first has been built.
        check_spec(against)
    failures = tuple(read_known(known)) if known else ()
    writer = KnownWriter(known_to_write) if known_to_write else None
    with output.claimed(out), closing(Record(out)) as record:
        settings = Settings(
            implementation=implementation,
            suites=suites,
            level=level,
            seed=record.header.seed if record.header and seed is None else chosen_seed(seed),
            known=str(known) if known else None,
            timeout=timeout,
            memory_limit=memory_limit,
            passes=tuple(passes or ()),
            triples=tuple(triples or ()),
            cpus=tuple(cpus or ()),
            llvm_options=tuple(llvm_options or ()),
            pass_plugins=tuple(map(str, pass_plugins or ())),
            only=tuple(only or ()),
            corpus=tuple(map(str, corpus or ())),
            feedback=feedback,
        ).narrowed(mutates=True)
        plan = Plan(settings, against, failures, version("llconform"))
        record.check_identity(plan, declarations=[])
        pool = ClusterPool(scheduler, jobs) if scheduler else LocalPool(chosen_jobs(jobs))
        with closing(pool):
            coordinator = Coordinator(Dispatcher(plan, pool), record, duration)
            report, console = _run(coordinator, record, seconds), plain_console()
            print_report(report, out, console)
            if writer:
                measure = coordinator.extents.of
                console.print(writer.after_campaign(plan, pool, report.findings, measure))
    raise Exit(report.verdict.exit_status)


def _run(coordinator: Coordinator, record: Record, seconds: float) -> Report:
    with _stopped_by_signals(coordinator.stop):
        try:
            with progress_display(record) as show:
                coordinator.run(seconds, show)
        except CannotTest:
            with suppress(CannotTest):  # After a lost scheduler this works; on a full disk, not.
                coordinator.conclude()
            raise
        return coordinator.conclude()


@contextmanager
def _stopped_by_signals(stop: Callable[[], None]) -> Iterator[None]:
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As it is under `nohup`.
        numbers.append(signal.SIGHUP)
    before = [signal.signal(number, lambda *_: stop()) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


def _seconds(duration: str) -> float:
    text = duration.strip().lower()
    seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, text))
    if not re.fullmatch(f"(?:{_PART})+", text) or not seconds:
        raise UsageError(f"--for takes a duration such as 30s, 10m, 8h or 1h30m, not {duration!r}")
    return seconds
