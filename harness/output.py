"""The `--out` folder: the report in each of its forms, and a folder per finding."""

import errno
import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from llconform.adapters.protocol import HELLO_LINE, request_line
from llconform.cases.declaration import Declaration
from llconform.cases.errors import CannotTest, UsageError
from llconform.cases.findings import FINDING_FORMAT, Finding
from llconform.cases.stored import pretty_json, read_stored, reading, write_whole
from llconform.cases.vocabularies import operation_named
from llconform.reports.junit import junit_xml
from llconform.reports.markdown import markdown_summary
from llconform.reports.model import Report
from llconform.reports.pages import badge_svg, html_page
from llconform.reports.summary import describe
from llconform.suites.catalogue import requirement_named

_REPORT_FILES = ("report.json", "report.html", "junit.xml", "summary.md", "badge.svg")
_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_DRAFT = ".llconform-draft-"


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = CannotTest if error.errno in _OUT_OF_ROOM else UsageError
        raise problem(f"cannot write to {out}: {error.strerror}") from error


@contextmanager
def claimed(out: Path) -> Iterator[None]:
    """Keep other runs out of the folder. The claim ends with the process, however that ends."""
    with _writing(out):
        out.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(out, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(
                f"{out} is in use by a campaign or certification that is still running; "
                "stop it, or choose another --out"
            ) from None
        _remove_drafts(out)
        yield
    finally:
        os.close(descriptor)


def _remove_drafts(out: Path) -> None:
    """What a run that was killed left half written."""
    with _writing(out):
        for folder in out.glob(f"{_DRAFT}*"):
            shutil.rmtree(folder)
        for name in _REPORT_FILES:
            for draft in out.glob(f".{name}.[0-9]*"):
                draft.unlink()


def clear_report(out: Path) -> None:
    """Fail now rather than after the run, and leave no older verdict to be taken for this one."""
    with _writing(out):
        for name in _REPORT_FILES:
            write_whole(out / name, b"")
            (out / name).unlink()


def write_finding(finding: Finding, declaration: Declaration, out: Path) -> None:
    """A new folder appears whole, and an existing one has each file replaced whole."""
    case, operation = finding.typed_case(), operation_named(finding.operation)
    request = request_line(1, operation, case, with_ir=operation.suite in declaration.as_ir)
    texts = {
        "finding.txt": f"{describe(finding, most_lines=10_000)}\n",
        "case.ll": case.ir(),
        **case.attachments(),
    }
    files = {
        "input.jsonl": HELLO_LINE + request,
        **{n: t.encode(errors="surrogateescape") for n, t in texts.items() if t is not None},
        "case.json": pretty_json(finding),
    }
    folder = out / finding.path
    with _writing(out):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=_DRAFT, dir=out) as drafts:
            draft = Path(drafts, "finding")
            for name, content in files.items():
                write_whole(draft / name, content)
            if folder.exists():
                for name in files:
                    (draft / name).replace(folder / name)
            else:
                draft.rename(folder)


def read_finding(folder: Path) -> Finding:
    """From its folder or its `case.json`, with its requirement and its case checked."""
    path = folder / "case.json" if os.path.isdir(folder) else folder
    if not os.path.exists(path):
        inside = sorted([*folder.glob("findings/*/case.json"), *folder.glob("*/case.json")])
        if inside:
            raise UsageError(f"{folder} holds findings; name one, such as {inside[0].parent}")
    finding = read_stored(path, Finding, FINDING_FORMAT)
    with reading(path):
        if requirement_named(finding.requirement).operation.name != finding.operation:
            raise UsageError(f"{finding.requirement} is not about {finding.operation}")
        finding.typed_case()
    return finding


def write_report(report: Report, out: Path) -> None:
    with _writing(out):
        write_whole(out / "report.json", pretty_json(report))
        write_whole(out / "junit.xml", junit_xml(report))
        write_whole(out / "report.html", html_page(report, out).encode())
        write_whole(out / "summary.md", markdown_summary(report, out).encode())
        write_whole(out / "badge.svg", badge_svg(report).encode())
