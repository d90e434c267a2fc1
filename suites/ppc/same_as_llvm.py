"""LLVM's own choices: every part of every answer, on valid MIR and on invalid."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from llconform.cases.case import Operation
from llconform.cases.outcomes import Level
from llconform.cases.ppc import ANALYZE, FALL_THROUGH, INSERT, REMOVE, REVERSE, REWRITE, UPDATE
from llconform.cases.ppc.subtarget import SubtargetCase
from llconform.suites.ppc.families import INVALID, VALID, suite
from llconform.suites.ppc.semantics import listing
from llconform.suites.requirement import Mismatch, Requirement

_STATEMENTS: dict[Operation[Any, Any], str] = {
    ANALYZE: "analyzeBranch succeeds on the same blocks as LLVM's, with its outputs and erasures",
    REMOVE: "removeBranch takes the same instructions as LLVM's, and writes no size",
    INSERT: "insertBranch adds the same opcodes and operands as LLVM's, and writes no size",
    REVERSE: "reverseBranchCondition never fails, keeps the register and turns a hint around",
    FALL_THROUGH: "canFallThrough answers as LLVM's does",
    UPDATE: "updateTerminator leaves the same branches as LLVM's",
    REWRITE: "The hooks give LLVM's answers when each is handed the results of the one before",
}
_HOOKS = {"analysis": "analyze", "reversal": "reverse", "removal": "remove", "insertion": "insert"}
_INDEPENDENT_FIELDS = ("successors", "oddities", "count", "bytes")


def _expect_same(hook: str, actual: Struct, expected: Struct) -> None:
    # These two explain every other difference, so they are looked at first.
    for field in sorted(expected.__struct_fields__, key=lambda f: f not in ("analysis", "failed")):
        got, right = getattr(actual, field), getattr(expected, field)
        if got == right or (field == "analysis" and got is None):
            continue
        if field in _HOOKS and got and right:
            _expect_same(_HOOKS[field], got, right)
        if field == "instructions":
            got, right = listing(got), listing(right)
        at_fault = f"{hook}.{field}" if field in _INDEPENDENT_FIELDS else hook
        raise Mismatch(at_fault, f"`{field}` differs from LLVM's", right, got)


def _comparison(operation: Operation[Any, Any]) -> Callable[..., None]:
    def same_as_llvm(case: SubtargetCase, answer: Struct, expected: Struct) -> None:
        if answer != expected:
            _expect_same(operation.name.removeprefix("ppc."), answer, expected)

    return same_as_llvm


def _llvm_is_right(case: SubtargetCase) -> bool:
    """Where it is not, `core` accepts any answer that is."""
    return not case.meets_llvm_bug()


for _operation, _statement in _STATEMENTS.items():
    _prefix, _check = VALID[_operation].name, _comparison(_operation)
    suite.add(
        Requirement(
            f"{_prefix}.same-as-llvm",
            f"{_statement}.",
            Level.EXACT,
            _operation,
            VALID[_operation],
            _check,
            compares=True,
            concerns=_llvm_is_right,
        )
    )
    if _operation in INVALID:
        suite.add(
            Requirement(
                f"{_prefix}.invalid-mir",
                f"{_statement}, even with stray instructions or successors.",
                Level.EXACT,
                _operation,
                INVALID[_operation],
                _check,
                compares=True,
                concerns=_llvm_is_right,
                needs=frozenset({"invalid-mir"}),
            )
        )
