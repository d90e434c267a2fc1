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
#: Ends the name of a comparison's second side, if both have the same IMPL.
BASELINE = " (baseline)"
_OF_A_PARSER = ("rejects", "accepts")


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
    error: str = ""
    blame: str = ""
    #: Of a failing case: its pattern, its conditions, and keywords too common to be features.
    keywords: frozenset[str] = frozenset()

    @property
    def symptom(self) -> tuple[str, Outcome, str]:
        """What shrinking preserves. One parser rejects or accepts a text for every operation."""
        aspect = self.at_fault.rpartition(".")[2]
        return self.suite, self.outcome, aspect if aspect in _OF_A_PARSER else self.at_fault

    @property
    def lead(self) -> str:
        """What may tell it from others with its symptom before it is shrunk."""
        return self.error if self.outcome is Outcome.CRASH else self.blame

    @property
    def place(self) -> tuple[str, str] | None:
        """Of a crash whose site names a function."""
        is_placed = self.outcome is Outcome.CRASH and " in " in self.error
        return (self.suite, self.error) if is_placed else None

    def may_explain(self, other: "Cause") -> bool:
        """Whether a failure like `other`, not yet shrunk, could shrink to this cause.

        A crash keeps its site as it shrinks, but an error message may change with the case.
        """
        return (
            self.symptom == other.symptom
            and self.features - other.features <= other.keywords
            and other.level.includes(self.level)
            and (self.outcome is not Outcome.CRASH or self.error in ("", other.error))
        )


class Signature(Struct, frozen=True, omit_defaults=True):
    requirement: str
    outcome: Outcome
    #: The operation, step, pass or rule at fault, and the aspect of its answer.
    at_fault: str
    #: The features of the shrunk case, sorted. With `error` or `is_gap`, only those that matter.
    features: tuple[str, ...]
    #: Where it crashed, or the words in which it rejected a valid case.
    error: str = ""
    #: A missing keyword or rule: any case with these features may fail, whatever else it has.
    is_gap: bool = False
    #: The rewrite, or the kind of difference. With it, `features` is the case's pattern.
    blame: str = ""

    def cause(self, level: Level) -> Cause:
        suite, features = suite_of(self.requirement), frozenset(self.features)
        return Cause(suite, level, self.outcome, self.at_fault, features, self.error, self.blame)

    def __str__(self) -> str:
        features = f" [{', '.join(self.features)}]" * bool(self.features or not self.is_gap)
        said = self.error or self.blame
        return f"{self.outcome} in {self.at_fault}{features}" + f": {said}" * bool(said)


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
    #: Its case passed when it was asked again, in a later run.
    fixed: bool = False
    #: Set if it is a known failure that now fails far more cases than its entry records.
    growth: str = ""
    #: Every requirement that met this cause, how often in all, and on how many cases.
    requirements: tuple[str, ...] = ()
    hits: int = 1
    cases: int = 0
    #: Some of the files of `--corpus` that failed in this way.
    files: tuple[str, ...] = ()

    @property
    def is_known(self) -> bool:
        return self.outcome is Outcome.KNOWN

    @property
    def reach(self) -> int:
        """How many cases it fails. Findings of an earlier release have only `hits`."""
        return self.cases or self.hits

    @property
    def cause(self) -> Cause:
        return self.signature.cause(self.level)

    def typed_case(self) -> Case:
        case: Case = msgspec.convert(self.case, operation_named(self.operation).case_type)
        return well_formed(case)


def is_variant(pattern: frozenset[str], of: frozenset[str]) -> bool:
    """Whether two reduced cases with one blame show one defect. One may keep an extra step."""
    return of <= pattern and len(pattern - of) <= 1


def is_finding_path(path: str) -> bool:
    """Files are written under a stored path, so it must not lead anywhere else."""
    return re.fullmatch(r"findings/[a-zA-Z0-9][a-zA-Z0-9._-]*", path) is not None


def finding_path(signature: Signature, case: Case) -> str:
    """Named after its contents, so that a later run never gives the path another meaning."""
    digest = hashlib.sha256(msgspec.json.encode((signature, case))).hexdigest()[:10]
    return f"findings/{re.sub(r'[^a-zA-Z0-9._-]', '-', signature.requirement)}-{digest}"
