"""A failure that has been shrunk, and the signature by which it is recognised again."""

import hashlib
import re
from enum import StrEnum
from typing import Any

import msgspec
from msgspec import Struct

from llconform.cases.case import Case
from llconform.cases.outcomes import Level, Outcome
from llconform.cases.stored import well_formed
from llconform.cases.vocabularies import operation_named, suite_of

FINDING_FORMAT = 1


class Origin(StrEnum):
    GENERATED = "generated"
    REPLAYED = "replayed"


class Cause(Struct, frozen=True):
    """A signature without its requirement, since one defect breaks many requirements of a suite."""

    suite: str
    level: Level
    outcome: Outcome
    at_fault: str
    features: frozenset[str]

    @property
    def manner(self) -> tuple[str, Outcome, str]:
        """What shrinking preserves."""
        return self.suite, self.outcome, self.at_fault

    def may_explain(self, other: "Cause") -> bool:
        """Whether a failure like `other`, not yet shrunk, could shrink to this cause."""
        return (
            self.manner == other.manner
            and other.level.includes(self.level)
            and self.features <= other.features
        )


class Signature(Struct, frozen=True):
    requirement: str
    outcome: Outcome
    #: The operation, step or pass at fault, and the aspect of its answer.
    at_fault: str
    #: The features of the shrunk case, sorted.
    features: tuple[str, ...]

    def cause(self, level: Level) -> Cause:
        suite = suite_of(self.requirement)
        return Cause(suite, level, self.outcome, self.at_fault, frozenset(self.features))

    def __str__(self) -> str:
        return f"{self.outcome} in {self.at_fault} [{', '.join(self.features)}]"


class Finding(Struct, frozen=True, kw_only=True):
    """The contents of a finding's `case.json`, and an entry of a report's `findings`."""

    format: int = FINDING_FORMAT
    requirement: str
    #: `known` if a known failure or deviation explains it, else the signature's outcome.
    outcome: Outcome
    signature: Signature
    level: Level
    origin: Origin
    #: Its folder, relative to the output folder.
    path: str
    operation: str
    #: The shrunk case in its JSON form.
    case: Any
    message: str
    expected: str = ""
    actual: str = ""
    #: Why it is tolerated, if it is known.
    reason: str = ""
    #: It did not fail again when its case was asked alone.
    flaky: bool = False
    #: False while a campaign has stored the finding, and has yet to shrink it.
    shrunk: bool = True
    #: In a comparison of two implementations, the IMPL that is at fault.
    culprit: str = ""
    #: Every requirement that met this cause, and on how many cases in all.
    requirements: tuple[str, ...] = ()
    hits: int = 1

    @property
    def cause(self) -> Cause:
        return self.signature.cause(self.level)

    def typed_case(self) -> Case:
        case: Case = msgspec.convert(self.case, operation_named(self.operation).case_type)
        return well_formed(case)


def is_finding_path(path: str) -> bool:
    """Files are written under a stored path, so it must not lead anywhere else."""
    return re.fullmatch(r"findings/[a-zA-Z0-9][a-zA-Z0-9._-]*", path) is not None


def finding_path(signature: Signature, case: Case) -> str:
    """Named after its contents, so that a later run never gives the path another meaning."""
    digest = hashlib.sha256(msgspec.json.encode((signature, case))).hexdigest()[:10]
    return f"findings/{re.sub(r'[^a-zA-Z0-9._-]', '-', signature.requirement)}-{digest}"
