"""LLVM's own choices: every part of every answer, on valid MIR and on invalid."""

from functools import partial
from itertools import product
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


def _same_as_llvm(hook: str, case: SubtargetCase, answer: Struct, expected: Struct) -> None:
    if answer != expected:
        _expect_same(hook, answer, expected)


for (_operation, _statement), (_families, _name, _ending, _needs) in product(
    _STATEMENTS.items(),
    [
        (VALID, "same-as-llvm", ".", []),
        (INVALID, "invalid-mir", ", even with stray instructions or successors.", ["invalid-mir"]),
    ],
):
    if _operation in _families:
        suite.add(
            Requirement(
                f"{VALID[_operation].name}.{_name}",
                _statement + _ending,
                Level.EXACT,
                _operation,
                _families[_operation],
                partial(_same_as_llvm, _operation.part),
                compares=True,
                needs=frozenset(_needs),
                # Where LLVM's answer is wrong, `core` accepts any that is right.
                concerns=lambda case: not case.meets_llvm_bug(),
            )
        )
