"""Holds one reply to one requirement."""

import re
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

import msgspec
from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from llconform.cases.case import Case
from llconform.cases.constructs import constructs
from llconform.cases.errors import CannotTest
from llconform.cases.findings import Cause, Finding, Origin, Signature, finding_path
from llconform.cases.messages import normalised
from llconform.cases.outcomes import NoAnswer, Outcome
from llconform.suites.requirement import (
    Abstained,
    Declined,
    Inconclusive,
    Mismatch,
    Requirement,
    Vacuous,
)

_LONGEST_TEXT = 100_000
_WORD = re.compile(r"[^\W\d_]{2,}")


class NoFailure(Enum):
    PASS = auto()
    UNSUPPORTED = auto()
    INCONCLUSIVE = auto()
    IRRELEVANT = auto()
    ABSTAINED = auto()


@mypyc_attr(native_class=False)
@dataclass(frozen=True)
class Failure:
    requirement: Requirement[Any, Any]
    case: Case
    outcome: Outcome
    mismatch: Mismatch
    #: Where it crashed, or the words in which it rejected the case.
    error: str = ""
    blame: str = ""
    #: The blame alone names the defect, whatever operations the case has.
    is_patternless: bool = False

    @property
    def pattern(self) -> frozenset[str]:
        return frozenset() if self.is_patternless else self.case.pattern()

    @cached_property
    def signature(self) -> Signature:
        features = tuple(sorted(self.pattern if self.blame else self.case.features()))
        what = self.requirement.id, self.outcome, self.mismatch.at_fault
        return Signature(*what, features, self.error, blame=self.blame)

    @cached_property
    def cause(self) -> Cause:
        """With all that the case has, since an entry may go by features or by the pattern."""
        features, keywords = self.case.features(), self.case.pattern() | self.case.conditions()
        if self.requirement.family.feature_examples:
            keywords |= constructs(self.case)
        cause = self.signature.cause(self.requirement.level)
        return replace(cause, features=features, keywords=keywords - features)

    @property
    def site(self) -> str:
        return self.error if self.outcome is Outcome.CRASH else ""

    def is_like(self, other: "Failure") -> bool:
        return (self.outcome, self.mismatch.at_fault) == (other.outcome, other.mismatch.at_fault)

    def as_finding(self, origin: Origin, signature: Signature | None = None) -> Finding:
        """With no hits yet. `signature` stands in for its own, if the defect is wider than that."""
        signature = signature or self.signature
        return Finding(
            requirement=self.requirement.id,
            outcome=self.outcome,
            signature=signature,
            level=self.requirement.level,
            origin=origin,
            path=finding_path(signature, self.case),
            operation=self.requirement.operation.name,
            case=msgspec.to_builtins(self.case),
            message=_storable(self.mismatch.message),
            expected=_storable(self.mismatch.expected),
            actual=_storable(self.mismatch.actual),
            hits=0,
        )


def _telling(error: str) -> str:
    """A message such as "syntax error" says nothing of the cause."""
    words = normalised(error)
    return words if len(_WORD.findall(words)) > 2 else ""


def _storable(text: str) -> str:
    """Of a bounded length, and without the lone surrogates that stand for non-UTF-8 bytes."""
    cut = text[:_LONGEST_TEXT] + "..." * (len(text) > _LONGEST_TEXT)
    return cut.encode(errors="backslashreplace").decode()


def judge(
    requirement: Requirement[Any, Any], case: Case, reply: object, expected: Callable[[], object]
) -> Failure | NoFailure:
    """`expected` is called only if the verdict needs it."""
    if requirement.concerns and not requirement.concerns(case):
        return NoFailure.IRRELEVANT
    if isinstance(reply, NoAnswer):
        if reply.outcome is Outcome.UNSUPPORTED:
            return NoFailure.UNSUPPORTED
        if reply.outcome is Outcome.PASS:
            return NoFailure.PASS
        mismatch = Mismatch(case.subject() or requirement.operation.part, reply.detail)
        return Failure(requirement, case, reply.outcome, mismatch, reply.site)
    try:
        if requirement.compares:
            requirement.check(case, reply, _answered(expected(), case))
        else:
            requirement.check(case, reply)
    except Mismatch as mismatch:
        return Failure(
            requirement,
            mismatch.witness or case,
            Outcome.WRONG,
            mismatch.with_traceback(None),
            _telling(mismatch.error),
            mismatch.blame,
            mismatch.is_patternless,
        )
    except Declined:
        return NoFailure.UNSUPPORTED
    except Abstained:
        return NoFailure.ABSTAINED
    except Vacuous:
        return NoFailure.IRRELEVANT
    except Inconclusive:
        return NoFailure.INCONCLUSIVE
    except CannotTest:
        raise
    except Exception as error:
        return _blame_for(error, requirement, case, reply, expected)
    return NoFailure.PASS


def _answered(expected: object, case: Case) -> object:
    if not isinstance(expected, NoAnswer):
        return expected
    if expected.outcome is Outcome.UNSUPPORTED:
        raise Inconclusive
    raise CannotTest(
        f"llconform's reference failed on this case:\n{case.show()}\n{expected.detail}"
    )


def _blame_for(
    error: Exception,
    requirement: Requirement[Any, Any],
    case: Case,
    answer: object,
    expected: Callable[[], object],
) -> Failure:
    """A check that trips over this answer, but not over the right one, has met a malformed answer.

    If it trips over both, the fault is the kit's, and must not be charged to the implementation.
    """
    try:
        right = _answered(expected(), case)
        with suppress(Vacuous, Inconclusive, Declined):
            requirement.check(case, right, *[right] * requirement.compares)
    except Exception:
        trace = "".join(traceback.format_exception(error))
        raise CannotTest(
            f"llconform's check failed on this case:\n{case.show()}\n{trace}"
        ) from None
    at_fault = f"{requirement.operation.part}.malformed"
    mismatch = Mismatch(
        at_fault, f"the answer makes no sense for this case: {error!r}", right, answer
    )
    return Failure(requirement, case, Outcome.WRONG, mismatch)
