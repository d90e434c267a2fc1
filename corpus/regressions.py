"""Past findings, kept as cases that every run replays. Each is a finding's `case.json`."""

from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from llconform.cases.findings import FINDING_FORMAT, Finding, finding_path
from llconform.cases.stored import pretty_json, read_stored, reading, write_whole
from llconform.cases.vocabularies import suite_of

FOLDER = Path(__file__).resolve().with_name("regression_cases")


def regressions(suite: str) -> list[Finding]:
    return [_read(path) for path in sorted((FOLDER / suite).glob("*.json"))]


def _read(path: Path) -> Finding:
    finding = read_stored(path, Finding, FINDING_FORMAT)
    with reading(path):
        finding.typed_case()
    return finding


def keep(finding: Finding, folder: Path = FOLDER) -> Path:
    """Only the case and what it broke are kept: nothing of the implementation that failed."""
    name = PurePosixPath(finding_path(finding.signature, finding.typed_case())).name
    path = folder / suite_of(finding.operation) / f"{name}.json"
    write_whole(path, pretty_json(replace(finding, message="", actual="", culprit="", hits=1)))
    return path
