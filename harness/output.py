"""The `--out` folder: the report in each of its forms, and a folder per finding."""

import codecs
import errno
import fcntl
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from llconform.adapters.implementation import Supervision
from llconform.adapters.protocol import HELLO_LINE, request_line
from llconform.cases.declaration import Declaration
from llconform.cases.errors import CannotTest, UsageError
from llconform.cases.findings import FINDING_FORMAT, Finding, is_finding_path
from llconform.cases.stored import DRAFT, pretty_json, read_stored, reading, write_whole
from llconform.cases.vocabularies import operation_named
from llconform.reports.findings import describe
from llconform.reports.junit import junit_xml
from llconform.reports.markdown import markdown_summary
from llconform.reports.model import REPORT_FORMAT, Report
from llconform.reports.pages import badge_svg, html_page
from llconform.suites.catalogue import requirement_named
from llconform.triage.blame import is_of_passes

#: The files of a report, and how each starts in every release.
_REPORT_FILES = {
    "report.json": rb'\{\s+"format": \d+,\s+"llconform": ',
    "junit.xml": rb'<\?xml[^>]*>\s*<testsuites name="llconform: ',
    "report.html": rb"(?s)\s*<!doctype html>.{,500}<title>llconform: ",
    "summary.md": rb"## .*\s+\| Suite \| Core requirements \| Exact requirements \|",
    "badge.svg": rb'<svg [^>]*aria-label="llconform: ',
}
_LONGEST_START = 1 << 16
_FINDING_FILES = (
    *("case.json", "finding.txt", "input.jsonl", "report.md"),
    *("case.ll", "after.ll", "case.mir"),
)
_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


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
        _refuse_foreign_files(out)
        yield
    finally:
        os.close(descriptor)


def _remove_drafts(out: Path) -> None:
    """What a run that was killed left half written."""
    with _writing(out):
        for draft in out.glob(f"{DRAFT}*"):
            shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


def _refuse_foreign_files(out: Path) -> None:
    """Now rather than after the run, as also if the folder cannot be written to."""
    with _writing(out), TemporaryDirectory(prefix=DRAFT, dir=out):
        if foreign := [name for name in _REPORT_FILES if _is_foreign(out / name)]:
            raise UsageError(
                f"{out / foreign[0]} was not written by llconform, and a report would replace it; "
                "move it, or choose another --out"
            )


def _is_foreign(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return os.path.lexists(path)
    with path.open("rb") as file:
        start = file.read(_LONGEST_START).removeprefix(codecs.BOM_UTF8)
    return not re.match(_REPORT_FILES[path.name], start)


def earlier_report(out: Path) -> Report | None:
    """A damaged one is only not compared with. It is about to be replaced."""
    try:
        report = read_stored(out / "report.json", Report, REPORT_FORMAT)
        for finding in report.findings:
            _check(finding)
            if not is_finding_path(finding.path):
                return None
    except (UsageError, msgspec.ValidationError):
        return None
    return report


def remove_finding(path: str, out: Path) -> None:
    """For one that turned out to be another. Files that someone added to its folder stay."""
    with _writing(out):
        for name in _FINDING_FILES:
            (out / path / name).unlink(missing_ok=True)
        with suppress(OSError):
            (out / path).rmdir()


def write_finding(
    finding: Finding, declaration: Declaration, supervision: Supervision, out: Path
) -> None:
    """A new folder appears whole, and an existing one has each file replaced whole."""
    case, operation = finding.typed_case(), operation_named(finding.operation)
    request = request_line(1, operation, case, with_ir=operation.suite in declaration.as_ir)
    texts = {
        "finding.txt": f"{describe(finding, most_lines=10_000)}\n",
        "case.ll": case.ir(),
        "after.ll": finding.actual if _is_of_a_pass(finding) else None,
        **case.attachments(),
    }
    if is_of_passes(case):
        from llconform.bug_report import bug_report  # It loads the interpreter.

        texts["report.md"] = bug_report(finding, declaration, supervision)
    files = {
        "input.jsonl": HELLO_LINE + request,
        **{n: t.encode(errors="surrogateescape") for n, t in texts.items() if t is not None},
        "case.json": pretty_json(finding),
    }
    folder = out / finding.path
    with _writing(out):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=DRAFT, dir=out) as drafts:
            draft = Path(drafts, "finding")
            for name, content in files.items():
                write_whole(draft / name, content)
            if folder.exists():
                for name in files:
                    (draft / name).replace(folder / name)
            else:
                draft.rename(folder)


def _is_of_a_pass(finding: Finding) -> bool:
    """Then `actual` is the module that the pass left."""
    return finding.signature.at_fault.endswith((".meaning", ".validity"))


def read_finding(folder: Path) -> Finding:
    """From its folder or its `case.json`, with its requirement and its case checked."""
    path = folder / "case.json" if os.path.isdir(folder) else folder
    if not os.path.exists(path):
        inside = sorted([*folder.glob("findings/*/case.json"), *folder.glob("*/case.json")])
        if inside:
            raise UsageError(f"{folder} holds findings; name one, such as {inside[0].parent}")
    finding = read_stored(path, Finding, FINDING_FORMAT)
    with reading(path):
        _check(finding)
    return finding


def _check(finding: Finding) -> None:
    if requirement_named(finding.requirement).operation.name != finding.operation:
        raise UsageError(f"{finding.requirement} is not about {finding.operation}")
    finding.typed_case()


def write_report(report: Report, out: Path) -> None:
    """All its files are made before any is replaced, and one that is not the kit's never is."""
    files = {
        "report.json": pretty_json(report),
        "junit.xml": junit_xml(report),
        "report.html": html_page(report, out).encode(),
        "summary.md": markdown_summary(report, out).encode(),
        "badge.svg": badge_svg(report).encode(),
    }
    with _writing(out), TemporaryDirectory(prefix=DRAFT, dir=out) as drafts:
        for name, content in files.items():
            Path(drafts, name).write_bytes(content)
        for name in files:
            if not _is_foreign(out / name):
                Path(drafts, name).replace(out / name)
    _refuse_foreign_files(out)
