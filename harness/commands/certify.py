"""`llconform certify`"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn
from typer import Exit, Option

from llconform import output
from llconform.adapters.implementation import Supervision
from llconform.cases.findings import Finding
from llconform.certification import Certification
from llconform.commands import options
from llconform.commands.write_known import KnownWriter
from llconform.cores import chosen_jobs
from llconform.corpus.known import read_known
from llconform.reports.model import Report
from llconform.reports.terminal import plain_console, print_report
from llconform.reports.text import clock, counted
from llconform.settings import Settings, chosen_seed, chosen_suites
from llconform.suites.requirement import Profile
from llconform.workers.local import LocalPool
from llconform.workers.units import Plan

_INTERRUPTED = 130
#: Seconds between plain lines: a fifth of the time so far, within these bounds.
_LINE_EVERY = (5.0, 60.0)


def certify(
    implementation: options.Impl = "reference",
    suite: options.Suites = None,
    only: options.Only = None,
    corpus: options.Corpus = None,
    level: options.Levels = None,
    profile: Annotated[
        Profile, Option(help="`thorough` draws ten times as many cases, and enumerates more.")
    ] = Profile.QUICK,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    known: options.Known = None,
    known_to_write: options.WriteKnown = None,
    out: options.Out = options.DEFAULT_OUT,
    passes: options.Passes = None,
    triples: options.Triples = None,
    cpus: options.CPUs = None,
    pass_plugins: options.PassPlugins = None,
    llvm_options: options.LLVMOptions = None,
    timeout: options.Timeout = Supervision.timeout,
    memory_limit: options.MemoryLimit = Supervision.memory_limit,
    dump_input: options.DumpInput = None,
) -> None:
    """Test whether an implementation behaves as LLVM does.

    The status is 0 if it conforms, 1 if it does not, and 3 if it could not be tested.

    \b
    llconform certify py:mine:Mine --known known.toml
    llconform certify llvm:22 --suite cfg --suite text
    """
    settings = Settings(
        implementation=implementation,
        suites=chosen_suites(suite, passes=passes, triples=triples, cpus=cpus),
        level=level,
        profile=profile,
        seed=chosen_seed(seed),
        known=str(known) if known else None,
        timeout=timeout,
        memory_limit=memory_limit,
        dump_input=str(dump_input) if dump_input else None,
        passes=tuple(passes or ()),
        triples=tuple(triples or ()),
        cpus=tuple(cpus or ()),
        llvm_options=tuple(llvm_options or ()),
        pass_plugins=tuple(map(str, pass_plugins or ())),
        only=tuple(only or ()),
        corpus=tuple(map(str, corpus or ())),
    ).narrowed()
    plan = Plan(settings, None, tuple(read_known(known)) if known else (), version("llconform"))
    writer = KnownWriter(known_to_write) if known_to_write else None
    with output.claimed(out), closing(LocalPool(chosen_jobs(jobs))) as pool:
        certification = Certification(plan, pool)
        report = _run(certification, settings.supervision, out)
        console = plain_console()
        print_report(report, out, console)
        if writer and report.complete:
            console.print(writer.after_certification(certification, pool))
    raise Exit(report.verdict.exit_status if report.complete else _INTERRUPTED)


def _run(certification: Certification, supervision: Supervision, out: Path) -> Report:
    """Findings are stored as they come, and an interrupt still leaves a report."""
    declaration, earlier = certification.survey.declarations[0], output.earlier_report(out)
    created: list[str] = []

    def store(finding: Finding) -> None:
        if not (out / finding.path).exists():
            created.append(finding.path)
        output.write_finding(finding, declaration, supervision, out)

    with suppress(KeyboardInterrupt), _progress_display(certification) as show:
        certification.run(store, show)
        if earlier:
            certification.compare_with(earlier)
    report = certification.report()
    for finding in report.findings:
        output.write_finding(finding, declaration, supervision, out)
    output.write_report(report, out)
    for path in set(created).difference(each.path for each in report.findings):
        output.remove_finding(path, out)
    return report


@contextmanager
def _progress_display(certification: Certification) -> Iterator[Callable[[], None]]:
    """A bar on a terminal, and elsewhere a line now and then."""
    console, started, total = (
        plain_console(stderr=True),
        time.monotonic(),
        len(certification.families),
    )
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    due = _LINE_EVERY[0]

    def show() -> None:
        nonlocal due
        done, elapsed = len(certification.results), time.monotonic() - started
        progress.update(task, completed=done)
        if elapsed > due and not console.is_terminal:
            new = counted(sum(not each.is_known for each in certification.findings()), "finding")
            console.print(f"{clock(elapsed)}: {done} of {total} families of cases done, {new}")
            due = elapsed + min(max(_LINE_EVERY[0], elapsed / 5), _LINE_EVERY[1])

    with Progress(
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
    ) as progress:
        task = progress.add_task("families of cases", total=total)
        yield show
