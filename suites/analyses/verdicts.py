"""How a check of claims ends: with one refuted, one malformed, or none put to the test."""

import re
from collections.abc import Sequence
from typing import NoReturn, TypeVar

from msgspec.structs import replace

from llconform.cases.analyses import Analysed
from llconform.cases.exec.values import AnyInput, shown
from llconform.suites.analyses.blames import POISONING_CALL
from llconform.suites.analyses.observation import observed
from llconform.suites.requirement import Abstained, Inconclusive, Mismatch

T = TypeVar("T")


class Malformed(ValueError):
    """A claim that makes no sense for the function."""


def numbered(parts: Sequence[T], number: int | None, kind: str) -> T:
    if number is None or not 0 <= number < len(parts):
        raise Malformed(f"there is no {kind} {number}")
    return parts[number]


def refuted(
    case: Analysed, at_fault: str, claim: str, input: AnyInput, found: str, blame: str = ""
) -> Mismatch:
    return Mismatch(
        re.sub(r"[^\w.-]+", "-", at_fault),
        f"it is claimed that {claim}, but on the input {shown(input)}, {found}",
        found,
        claim,
        blame=blame,
        is_patternless=blame == POISONING_CALL,
        witness=replace(case, inputs=(input,)).holding(case.shared_module),
    )


def without_evidence(case: Analysed, *, has_claims: bool) -> NoReturn:
    """For an answer of which nothing was tested: it says nothing, or no run got that far."""
    observation = observed(case) if has_claims else None
    if observation and observation.has_undecided and not observation.runs:
        raise Inconclusive
    raise Abstained
