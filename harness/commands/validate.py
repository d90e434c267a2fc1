"""`llconform validate`"""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Final

from msgspec import to_builtins
from typer import Argument, Exit, Option

from llconform.cases.errors import CannotTest, UsageError
from llconform.commands.options import Jobs, LLVMOptions, Passes, PassPlugins, Timeout
from llconform.cores import chosen_jobs
from llconform.reference.ir.model.versions import LATEST_VERSION, OLDEST_VERSION
from llconform.reports.text import printable
from llconform.validation import terminal
from llconform.validation.request import DEFAULT_TIMEOUT, Request
from llconform.validation.results import FunctionVerdict
from llconform.validation.workers import results_of

_SUFFIXES: Final = (".ll", ".bc")


def validate(
    paths: Annotated[
        list[str],
        Argument(
            metavar="FILE_OR_FOLDER", help="A folder stands for the .ll and .bc files under it."
        ),
    ],
    after: Annotated[
        str | None,
        Option(metavar="FILE", help="Judge the functions of the same names in this file."),
    ] = None,
    impl: Annotated[
        str | None,
        Option(
            "--impl", metavar="IMPL", help="Judge what IMPL, as in llvm:22, makes of each file."
        ),
    ] = None,
    passes: Passes = None,
    llvm_options: LLVMOptions = None,
    pass_plugins: PassPlugins = None,
    functions: Annotated[
        list[str] | None,
        Option("--function", metavar="NAME", help="Only this function. May be repeated."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="A line of JSON for each function.")] = False,
    llvm_version: Annotated[
        int | None,
        Option(
            min=OLDEST_VERSION,
            max=LATEST_VERSION,
            metavar="V",
            help=f"Whose IR this is. Default: {LATEST_VERSION}, or the one that IMPL follows.",
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="Fixes the inputs.")] = 0,
    jobs: Jobs = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
) -> None:
    """Say whether transformed functions refine their originals.

    By default, each @tgtX is judged against the @srcX of its file. With --impl and no --passes, a
    file's RUN lines give its pipeline.

    The status is 1 if any function differs or crashes, else 3 if none was decided.
    """
    if after is not None and (impl is not None or paths[1:] or os.path.isdir(paths[0])):
        raise UsageError("--after compares one file with another, and does not go with --impl")
    if impl is None and (passes or llvm_options or pass_plugins):
        raise UsageError(
            "--passes, --llvm-option and --load-pass-plugin need --impl, as in llvm:22"
        )
    if any(not each.strip(",() ") for each in passes or ()):
        raise UsageError("--passes needs the name of a pass")
    request = Request(
        after,
        impl,
        tuple(passes or ()),
        tuple(llvm_options or ()),
        tuple(map(str, pass_plugins or ())),
        llvm_version,
        tuple(name.removeprefix("@") for name in functions or ()),
        seed,
        timeout,
        chosen_jobs(jobs),
    )
    files = [file for path in paths for file in _files(path)]
    if not files:
        raise CannotTest("found no .ll or .bc files")
    raise Exit(_report(files, request, as_json=as_json))


def _files(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    found = (each for each in Path(path).rglob("*") if each.suffix.lower() in _SUFFIXES)
    return sorted(str(each) for each in found if not each.is_dir())


def _report(files: list[str], request: Request, *, as_json: bool) -> int:
    """Print each file's results as they come, and give the exit status."""
    verdicts: Counter[FunctionVerdict] = Counter()
    unjudged = unread = 0
    with _progress(len(files)) as advance, closing(results_of(files, request)) as found:
        for results in found:
            if isinstance(results, OSError):
                unread += 1
                message = f"llconform: cannot read {results.filename}: {results.strerror}"
                print(printable(message), file=sys.stderr)
            else:
                for result in results:
                    if result.function is None:
                        unjudged += 1
                    else:
                        verdicts[result.verdict] += 1
                    line = (
                        json.dumps(to_builtins(result))
                        if as_json
                        else terminal.described(result, request)
                    )
                    print(line, flush=True)
            advance()
    if verdicts.total() + unjudged > 1 and not as_json:
        print(terminal.summary(verdicts, unjudged))
    if any(verdict.is_failure for verdict in verdicts):
        return 1
    return 2 if unread else 0 if verdicts[FunctionVerdict.REFINES] else 3


@contextmanager
def _progress(files: int) -> Iterator[Callable[[], None]]:
    if files == 1 or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console  # Slow to load.
    from rich.progress import MofNCompleteColumn, Progress, TimeRemainingColumn

    with Progress(
        *Progress.get_default_columns()[:2],
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as progress:
        task = progress.add_task("files", total=files)
        yield lambda: progress.advance(task)
