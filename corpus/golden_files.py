"""Golden files: what real LLVM answered to concrete cases.

A family's file is JSON lines: a header, then one line per case. An answer is stored once, with the
major versions of LLVM that gave it. The header counts the cases and an index lists the files, so
that a damaged copy cannot pass for a smaller corpus.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from llconform.cases.errors import UsageError
from llconform.cases.stored import decode_versioned, reading, stored_text, write_whole

GOLDEN_FORMAT = 1
# Resolved, so that in an editable install the recorder writes to the checkout.
BUNDLED = Path(__file__).resolve().with_name("golden")
_INDEX = "families.txt"
_INDEX_HEADING = (
    "# The families that have a golden file here. `llconform golden record` writes this."
)


class Recording(Struct, frozen=True):
    llvm: int
    release: str
    driver: str
    seed: int


class Header(Struct):
    format: int
    family: str
    recordings: list[Recording]
    #: The first release did not write it.
    cases: int | None = None


class Recorded(Struct, omit_defaults=True):
    op: str
    llvm: list[int]
    answer: Raw
    #: Set when the answer is wrong, and a known deviation of those versions says why.
    deviates: bool = False


class Entry(Struct):
    case: Raw
    answers: list[Recorded]

    def nearest(self, operation: str, version: int) -> Recorded | None:
        """The answer of `version`; failing that the latest before it, or else the first after."""
        ranked = [
            ((recorded > version, abs(recorded - version)), position)
            for position, each in enumerate(self.answers)
            if each.op == operation
            for recorded in each.llvm
        ]
        return self.answers[min(ranked)[1]] if ranked else None

    def add(self, new: Recorded) -> None:
        for each in self.answers:
            if (each.op, each.answer, each.deviates) == (new.op, new.answer, new.deviates):
                each.llvm = sorted({*each.llvm, *new.llvm})
                break
        else:
            self.answers.append(new)
        self.answers.sort(key=lambda each: (each.op, each.llvm))


_decode_entry = msgspec.json.Decoder(Entry).decode


def _entry(line: str, number: int, versions: set[int]) -> Entry:
    """An answer without a recording would never be checked against LLVM again."""
    try:
        entry = _decode_entry(line)
    except msgspec.MsgspecError as error:
        raise UsageError(f"line {number}: {error}") from error
    for each in entry.answers:
        if not each.llvm or not versions.issuperset(each.llvm):
            raise UsageError(
                f"line {number}: an answer is from LLVM {each.llvm}, "
                f"and the recordings from {sorted(versions)}"
            )
    return entry


def _path_of(family: str, folder: Path) -> Path:
    suite, _, name = family.partition(".")
    return folder / suite / f"{name}.jsonl"


def _indexed(folder: Path) -> set[str]:
    path = folder / _INDEX
    if folder != BUNDLED and not os.path.lexists(path):
        return set()
    with reading(path):
        heading, *families = stored_text(path).splitlines()
        if heading != _INDEX_HEADING:
            raise UsageError("this is not llconform's index of golden files")
    return set(families)


def update_index(folder: Path, suite: str) -> None:
    """List the suite's files that are there, so that one may be deleted and recorded afresh."""
    before = _indexed(folder)
    families = {family for family in before if family.partition(".")[0] != suite}
    families |= {f"{suite}.{path.stem}" for path in (folder / suite).glob("*.jsonl")}
    if families != before:
        with reading(folder / _INDEX):
            write_whole(
                folder / _INDEX, "\n".join([_INDEX_HEADING, *sorted(families), ""]).encode()
            )


@dataclass
class GoldenFile:
    path: Path
    header: Header
    entries: list[Entry] = field(default_factory=list)

    @classmethod
    def of(cls, family: str, folder: Path = BUNDLED) -> "GoldenFile":
        """The family's file, or an empty one if it has none yet."""
        path, is_indexed = _path_of(family, folder), family in _indexed(folder)
        with reading(path):
            if not os.path.lexists(path):
                if is_indexed:
                    raise UsageError("it is missing")
                return cls(path, Header(GOLDEN_FORMAT, family, []))
            first, *lines = stored_text(path).rstrip().split("\n")
            header = decode_versioned(first, Header, GOLDEN_FORMAT)
            if header.family != family:
                raise UsageError(f"it holds the answers of {header.family}, not of {family}")
            if not lines:
                raise UsageError("it is truncated: no case follows the first line")
            versions = {each.llvm for each in header.recordings}
            entries = [_entry(line, number, versions) for number, line in enumerate(lines, 2)]
            if header.cases not in (None, len(entries)):
                problem = "truncated" if len(entries) < (header.cases or 0) else "damaged"
                raise UsageError(f"it is {problem}: it has {len(entries)} cases of {header.cases}")
            return cls(path, header, entries)

    def replace_version(self, recording: Recording, answers: list[tuple[Raw, Recorded]]) -> None:
        """Make `answers`, each with its case, all that the file holds for one version of LLVM."""
        version = recording.llvm
        others = [each for each in self.header.recordings if each.llvm != version]
        self.header.recordings = sorted([*others, recording], key=lambda each: each.llvm)
        for entry in self.entries:
            for each in entry.answers:
                each.llvm = [other for other in each.llvm if other != version]
            entry.answers = [each for each in entry.answers if each.llvm]
        by_case = {bytes(entry.case): entry for entry in self.entries}
        for case, answer in answers:
            by_case.setdefault(bytes(case), Entry(case, [])).add(answer)
        self.entries = [entry for entry in by_case.values() if entry.answers]

    def save(self) -> None:
        with reading(self.path):
            if self.entries:
                self.header.cases = len(self.entries)
                lines = [self.header, *self.entries]
                write_whole(self.path, msgspec.json.Encoder().encode_lines(lines))
            else:
                self.path.unlink(missing_ok=True)
        update_index(self.path.parent.parent, self.path.parent.name)
