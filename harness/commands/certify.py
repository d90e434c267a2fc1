"""`llconform certify`"""

from typing import Annotated

from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn
from typer import Exit, Option

from llconform import output
from llconform.adapters.implementation import Supervision
from llconform.commands import options
from llconform.commands.write_known import known_writer
from llconform.reports.model import Report
from llconform.reports.terminal import plain_console, print_report
from llconform.settings import Settings, chosen_jobs, chosen_seed, chosen_suites
from llconform.suites.requirement import Profile


def certify(
    implementation: options.Impl = "reference",
    suite: options.Suites = None,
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
    pass_plugins: options.PassPlugins = None,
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
        suites=chosen_suites(suite, passes),
        level=level,
        profile=profile,
        seed=chosen_seed(seed),
        known=str(known) if known else None,
        timeout=timeout,
        memory_limit=memory_limit,
        dump_input=str(dump_input) if dump_input else None,
        passes=tuple(passes or ()),
        pass_plugins=tuple(map(str, pass_plugins or ())),
    )
    add_known = known_writer(known_to_write)
    with output.claimed(out):
        output.clear_report(out)
        report = _run_showing_progress(settings, chosen_jobs(jobs))
        for finding in report.findings:
            output.write_finding(finding, report.implementation, out)
        output.write_report(report, out)
    print_report(report, out, plain_console())
    add_known(report)
    raise Exit(report.verdict.exit_status)


def _run_showing_progress(settings: Settings, jobs: int) -> Report:
    # pytest and Hypothesis take a while to load, and the other commands do without them.
    from llconform.certification import run_certification

    console = plain_console(stderr=True)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=False,
    ) as progress:
        task = progress.add_task("requirements", total=len(settings.requirements()))
        return run_certification(
            settings, jobs, lambda done: progress.advance(task, len(done.requirements))
        )
