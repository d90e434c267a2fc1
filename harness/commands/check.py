"""`llconform check`"""

import gc
import json
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

from typer import Argument, Exit, Option

from llconform.cases.errors import CannotTest
from llconform.reference.ir.checking import Acceptance, Checked, check_text
from llconform.reference.ir.model.versions import LATEST_VERSION, OLDEST_VERSION
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.reader.errors import Location
from llconform.reference.ir.reader.limits import MAX_SOURCE_BYTES
from llconform.reference.ir.reader.parser import room_for_large_modules
from llconform.reports.text import printable

if TYPE_CHECKING:
    from llconform.engine.file_comparison import Opinion, SecondReader

_STANDARD_INPUT: Final = "-"
# How much of a long line is shown on each side of a fault.
_CONTEXT: Final = 100


@dataclass(frozen=True)
class _File:
    path: str
    source: bytes
    checked: Checked
    opinion: "Opinion | None"

    @property
    def message(self) -> str:
        checked, place = self.checked, self.path
        if checked.location is not None:
            place += f":{checked.location.line}:{checked.location.column}"
        kind = {Acceptance.VALID: "warning: ", Acceptance.UNSUPPORTED: "unsupported: "}
        return checked.message and f"{place}: {kind.get(checked.verdict, '')}{checked.message}"


def check(
    paths: Annotated[
        list[str],
        Argument(
            metavar="FILE_OR_FOLDER",
            help="A folder stands for the .ll files under it, and - for standard input.",
        ),
    ],
    as_json: Annotated[
        bool, Option("--json", help="A line of JSON for each file, with the module's text.")
    ] = False,
    llvm_version: Annotated[
        int | None,
        Option(
            min=OLDEST_VERSION,
            max=LATEST_VERSION,
            metavar="V",
            help=f"Whose verdict to give. Default: {LATEST_VERSION}, or the one that IMPL follows.",
        ),
    ] = None,
    against: Annotated[
        str | None, Option(metavar="IMPL", help="Test whether IMPL reads the files as LLVM does.")
    ] = None,
) -> None:
    """Say whether files are valid LLVM IR.

    The status is 1 if any is invalid, else 3 if any is unsupported. With --against, it is 1 if the
    implementation gets any wrong.
    """
    tally: Counter[str] = Counter()
    problems: list[OSError] = []
    with ExitStack() as stack:
        reader = None
        if against is not None:
            # Adapters take longer to import than most files take to check.
            from llconform.engine.file_comparison import SecondReader

            reader = stack.enter_context(SecondReader.launch(against))
        version = llvm_version or (reader.llvm_version if reader else LATEST_VERSION)
        stack.enter_context(room_for_large_modules())
        for path, source in _sources(paths, problems):
            gc.collect(0)  # The previous module.
            tally[_check_file(path, source, version, reader, as_json=as_json)] += 1
        gc.freeze()  # The last one can go with the process, which is much faster.
    for problem in problems:
        message = f"llconform: cannot read {problem.filename}: {problem.strerror}"
        print(printable(message), file=sys.stderr)
    if tally.total() > 1 and not as_json:
        counts = ", ".join(f"{count} {name}" for name, count in tally.most_common())
        print(f"{tally.total()} files: {counts}")
    if not tally and not problems:
        raise CannotTest("found no .ll files")
    raise Exit(2 if problems else _status(tally, compared=against is not None))


def _check_file(
    path: str, source: bytes, version: int, reader: "SecondReader | None", *, as_json: bool
) -> str:
    """Print what there is to say of a file, and return that in a word."""

    def tell(checked: Checked) -> str:
        opinion = reader.opinion(source, checked, version) if reader else None
        file = _File(path, source, checked, opinion)
        print(_json_line(file, version) if as_json else _report(file), flush=True)
        return opinion.outcome if opinion else checked.verdict

    try:
        return tell(check_text(source, version, path))
    except MemoryError:
        pass  # The exception holds on to the module, so nothing can be done until it is gone.
    gc.collect()
    return tell(Checked(Acceptance.UNSUPPORTED, "there is not enough memory to check it"))


def _status(tally: Counter[str], *, compared: bool) -> int:
    if any(tally[failure] for failure in ("invalid", "wrong", "crash", "timeout")):
        return 1
    untested = tally["adapter-error"] or not tally["pass"] if compared else tally["unsupported"]
    return 3 if untested else 0


def _sources(paths: list[str], problems: list[OSError]) -> Iterator[tuple[str, bytes]]:
    """A file that cannot be read goes in `problems`. Of one too large, enough is read to tell."""
    for path in (file for given in paths for file in _files(given, problems)):
        try:
            with open(0 if path == _STANDARD_INPUT else path, "rb") as stream:
                source = stream.read(MAX_SOURCE_BYTES + 1)
        except OSError as error:
            problems.append(OSError(error.errno, error.strerror, path))
        else:
            yield path, source


def _files(path: str, problems: list[OSError]) -> Iterator[str]:
    if path == _STANDARD_INPUT or not os.path.isdir(path):
        yield path
        return
    for folder, subfolders, names in os.walk(path, onerror=problems.append):
        subfolders.sort()
        found = (name for name in sorted(names) if Path(name).suffix.lower() == ".ll")
        yield from (os.path.join(folder, name) for name in found)


def _report(file: _File) -> str:
    lines = [file.message] if file.message else []
    if file.checked.location is not None:
        lines += _excerpt(file.checked.location)
    if file.opinion is not None:
        lines.append(f"{file.path}: {file.checked.verdict}, {file.opinion}")
    elif file.checked.verdict is Acceptance.VALID:
        lines.append(f"{file.path}: valid")
    return printable("\n".join(lines))


def _excerpt(location: Location) -> list[str]:
    """The source line, and a caret under the fault."""
    line, index = location.source_line, location.column - 1
    before = "..." * (index > _CONTEXT) + line[max(0, index - _CONTEXT) : index]
    after = line[index : index + _CONTEXT] + "..." * (len(line) > index + _CONTEXT)
    indent = "".join(each if each == "\t" else " " for each in printable(before))
    return [before + after, f"{indent}^"]


def _json_line(file: _File, version: int) -> str:
    checked = file.checked
    line: dict[str, object] = {
        "path": file.path,
        "verdict": checked.verdict,
        "message": file.message,
    }
    if (location := checked.location) is not None:
        line |= location._replace(source_line=_excerpt(location)[0])._asdict()
    if checked.module is not None:
        newest = checked if version == LATEST_VERSION else check_text(file.source, name=file.path)
        # What only the older version takes can only be written in its syntax.
        line["text"] = (
            print_module(newest.module) if newest.module else print_module(checked.module, version)
        )
    if file.opinion is not None:
        line["against"] = {"outcome": file.opinion.outcome, "detail": file.opinion.detail}
    return json.dumps(line)
