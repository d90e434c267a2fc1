"""Known failures: a user's `--known` file, and the deviations of LLVM itself, in one TOML format.

    format = 1

    [[failure]]
    requirement = "cfg.dominators"
    outcome = "wrong"
    at_fault = "dominators"
    features = ["dead-block"]
    reason = "Why this is tolerated."
    case = '{"successors": [[2], [2], []]}'

`incidental` lists features that a shrunk case may have as well, and `llvm_versions` the major
versions that the entry is confined to.
"""

from collections.abc import Iterable
from pathlib import Path

import msgspec
import tomli_w
from msgspec import Struct

from llconform.cases.errors import UsageError
from llconform.cases.findings import Finding, Signature
from llconform.cases.outcomes import FAILURES, Outcome
from llconform.cases.stored import decode_versioned, read_stored, reading, write_whole

KNOWN_FORMAT = 1
_DEVIATIONS = Path(__file__).with_name("deviations")


class KnownFailure(
    Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True
):
    requirement: str
    outcome: Outcome
    at_fault: str
    features: tuple[str, ...]
    incidental: tuple[str, ...] = ()
    llvm_versions: tuple[int, ...] = ()
    reason: str
    #: JSON, because TOML has no null.
    case: str

    def __post_init__(self) -> None:
        if self.outcome not in FAILURES:
            raise ValueError(f"the outcome must be one of {', '.join(FAILURES)}")
        if not self.reason.strip():
            raise ValueError("the reason must not be empty")

    @property
    def signature(self) -> Signature:
        features = tuple(sorted(self.features))
        return Signature(self.requirement, self.outcome, self.at_fault, features)

    def applies_to(self, llvm_version: int) -> bool:
        return not self.llvm_versions or llvm_version in self.llvm_versions

    @classmethod
    def pinning(cls, finding: Finding) -> "KnownFailure":
        signature = finding.signature
        summary = finding.message.partition("\n")[0]
        return cls(
            requirement=signature.requirement,
            outcome=signature.outcome,
            at_fault=signature.at_fault,
            features=signature.features,
            reason=f"Not yet explained: {summary}",
            case=msgspec.json.encode(finding.case).decode(),
        )


class _File(Struct, forbid_unknown_fields=True):
    format: int
    failure: list[KnownFailure] = []


def read_known(path: Path) -> list[KnownFailure]:
    return read_stored(path, _File, KNOWN_FORMAT, msgspec.toml.decode).failure


def append_known(path: Path, failures: Iterable[KnownFailure]) -> None:
    """Add to the file, or start it. What it holds already stays as it is, comments included."""
    tables = [f"\n[[failure]]\n{tomli_w.dumps(msgspec.to_builtins(each))}" for each in failures]
    with reading(path):
        is_there = path.exists() or path.is_symlink()
        before = path.read_bytes() if is_there else f"format = {KNOWN_FORMAT}\n".encode()
        after = before + "".join(tables).encode()
        try:
            decode_versioned(after.decode("utf-8-sig"), _File, KNOWN_FORMAT, msgspec.toml.decode)
        except UsageError as error:
            raise UsageError(
                f"nothing was added, as a [[failure]] table cannot follow what it holds: {error}"
            ) from error
        write_whole(path.resolve(), after)  # A link to the file stays a link.


def deviations(suite: str, llvm_version: int) -> list[KnownFailure]:
    """Where that version of LLVM is wrong, and the reference stays right."""
    path = _DEVIATIONS / f"{suite}.toml"
    listed = read_known(path) if path.exists() else []
    return [each for each in listed if each.applies_to(llvm_version)]
