"""The two ways to judge a program's results: by the list model, and by LLVM's own."""

from collections.abc import Callable, Sequence
from typing import Any

from llconform.cases.blocks import Program, Results, Step
from llconform.cases.blocks.calls import CALLS
from llconform.cases.blocks.list_model import first_disagreement
from llconform.cases.blocks.model_state import LONG_NAME, Name
from llconform.suites.requirement import Mismatch, Vacuous

# An edit that goes wrong shows only in a later query, and in any query. So failures share this
# name, and the calls that are left in the shrunk program tell them apart.
_AT_FAULT = "results"
# LLVM's own bug has a name to itself, so that excusing it excuses nothing else.
_KEEPS_OLD_PARENT = "LLVMMoveBasicBlockBefore.keeps-old-parent"

_Finder = Callable[[Step, list[Any], list[Any]], int | None]


def _described(right: object) -> object:
    if not isinstance(right, Name):
        return right
    if right.is_certain:
        return right.asked
    return f"a name that starts with {right.asked[:LONG_NAME]!r}, unique in its function"


def _at_fault(program: Program, step: Step, subject: object, actual: object) -> str:
    is_stale = (subject, actual) == program.modelled.moved_across
    return _KEEPS_OLD_PARENT if is_stale and step.call == "LLVMGetBasicBlockParent" else _AT_FAULT


def _compare(program: Program, answer: Results, expected: Sequence[Any], find: _Finder) -> None:
    for number, (step, actual, right) in enumerate(
        zip(program.steps, answer.results, expected, strict=False), 1
    ):
        if actual == right:
            continue
        if not (isinstance(actual, list) and step.each and len(actual) == len(step.each)):
            raise Mismatch(
                _AT_FAULT, f"wrong result of step {number}, {step.show()}", right, actual
            )
        if (at := find(step, actual, right)) is not None:
            raise Mismatch(
                _at_fault(program, step, step.each[at], actual[at]),
                f"wrong result of step {number}, {step.show(step.each[at])}",
                _described(right[at]),
                actual[at],
            )
    if len(answer.results) != len(program.steps):
        raise Mismatch(
            "results.length", "wrong number of results", len(program.steps), len(answer.results)
        )
    if not any(step.each for step in program.steps):
        raise Vacuous


def agrees_with_lists(program: Program, answer: Results) -> None:
    _compare(program, answer, program.modelled.results, first_disagreement)


def agrees_with_llvm(program: Program, answer: Results, expected: Results) -> None:
    # When an instruction outgrows its operand array, LLVM moves its uses to the front of their
    # lists. When that happens depends on the version, and a phi's array is always outgrown.
    is_settled = "operands-reallocated" not in program.modelled.features
    ordered = {s.makes for s in program.steps if is_settled and CALLS[s.call].makes == "block"}

    def find(step: Step, actual: list[Any], right: list[Any]) -> int | None:
        for at, item in enumerate(step.each):
            if actual[at] != right[at] and (step.call != "Users" or item in ordered):
                return at
        return first_disagreement(step, actual, right) if step.call == "Users" else None

    _compare(program, answer, expected.results, find)
