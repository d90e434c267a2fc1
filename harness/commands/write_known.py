"""`--write-known`, of `certify` and `fuzz`."""

from collections.abc import Callable
from pathlib import Path

from llconform.cases.outcomes import FAILURES
from llconform.corpus.known import KnownFailure, append_known, read_known
from llconform.reports.model import Report
from llconform.reports.terminal import plain_console


def known_writer(path: Path | None) -> Callable[[Report], None]:
    """A function that adds a report's findings to the file. A damaged file is refused now."""
    listed = {entry.signature for entry in read_known(path)} if path and path.exists() else set()

    def add(report: Report) -> None:
        if path is None:
            return
        new = [
            KnownFailure.pinning(finding)
            for finding in report.findings
            if finding.outcome in FAILURES
            and finding.shrunk
            and not finding.flaky
            and finding.culprit in ("", report.spec)
            and finding.signature not in listed
        ]
        append_known(path, new)
        advice = " Give each its reason, and pass the file as --known." if new else ""
        plain_console().print(f"Added {len(new)} to the known failures in {path}.{advice}")

    return add
