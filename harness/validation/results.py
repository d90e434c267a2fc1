"""What is said of one function."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from llconform.cases.exec.values import AnyInput


class FunctionVerdict(StrEnum):
    """From the worst to the best."""

    CRASH = "crash"
    DIFFERS = "differs"
    INCONCLUSIVE = "inconclusive"
    REFINES = "refines"

    @property
    def is_failure(self) -> bool:
        return self in (FunctionVerdict.CRASH, FunctionVerdict.DIFFERS)


class Result(Struct, frozen=True):
    """A line of `validate --json`."""

    path: str
    #: None if it is about a file that has no function to judge.
    function: str | None
    verdict: FunctionVerdict
    #: How many were decided.
    inputs: int = 0
    #: Whether `refines` holds for every input.
    exhaustive: bool = False
    #: The one on which it differs.
    input: AnyInput | None = None
    message: str = ""


def combined(results: Sequence[Result]) -> Result:
    """One result for a function that went through several pipelines."""
    if len(results) == 1:
        return results[0]
    if failures := [each for each in results if each.verdict.is_failure]:
        return failures[0]
    undecided = [each for each in results if each.verdict is FunctionVerdict.INCONCLUSIVE]
    tested = [each for each in results if each.verdict is FunctionVerdict.REFINES and each.inputs]
    # A pipeline that leaves the function alone says nothing of one that changes it.
    if undecided and not tested:
        return undecided[0]
    notes = [f"under another pipeline, {each.message}" for each in undecided[:1]]
    first = (tested or results)[0]
    return replace(
        first,
        inputs=sum(each.inputs for each in tested),
        exhaustive=all(each.exhaustive for each in results),
        message="; ".join(filter(None, [first.message, *notes])),
    )
