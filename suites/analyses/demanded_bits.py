"""Testing demanded bits, by changing the others in a copy of the function.

As in LLVM's BDCE, the copy loses the flags and attributes that could make poison of a changed
bit, and a value of which nothing is demanded gives way to a constant.
"""

import re
from collections.abc import Mapping
from typing import Final, cast

from llconform.cases.analyses import Analysed
from llconform.cases.analyses.answers import Demands
from llconform.cases.analyses.functions import Numbering
from llconform.cases.exec.values import AnyInput, arguments_of, environment_of
from llconform.reference.ir.analyses.instructions import name_of
from llconform.reference.ir.analyses.integers import is_integer
from llconform.reference.ir.execution import Comparison, Ending, Refinement, Verdict, compare
from llconform.reference.ir.execution.literals import as_constant
from llconform.reference.ir.execution.values import ones
from llconform.reference.ir.model import (
    EMPTY_ATTRIBUTE_LIST,
    NO_FLAGS,
    BinaryOp,
    Call,
    Function,
    Instruction,
)
from llconform.suites.analyses.observation import observed
from llconform.suites.analyses.verdicts import Malformed, numbered, refuted, without_evidence

#: Which of the bits that are not demanded get flipped. Flipping all may cancel out, as in `x + x`.
_PATTERNS: Final = ("1", "01", "10")
_MOST_INPUTS: Final = 12
_UNDECIDED: Final = Refinement(Verdict.INCONCLUSIVE)


def _changed(case: Analysed, dead: Mapping[int, int], pattern: str) -> Comparison:
    """The function against its copy. `dead` has a mask for the number of each value."""
    parts = Numbering(cast(Function, case.module().get(case.entry)))
    for op in filter(is_integer, parts.instructions):
        op.flags = NO_FLAGS
        if isinstance(op, Call) and getattr(op.callee, "is_intrinsic", False):
            op.attributes, op.attachments = EMPTY_ATTRIBUTE_LIST, {}
    for number, mask in dead.items():
        value = parts.values[number]
        bits = value.type.scalar.primitive_bits
        flips = as_constant(value.type, mask & int(pattern * bits, 2))
        if mask == ones(bits):
            value.replace_all_uses_with(flips)
            continue
        at = value.next if isinstance(value, Instruction) else parts.function.entry.first
        while at is not None and (at.opcode == "phi" or at.is_exception_pad):
            at = at.next
        if at is not None:
            value.replace_all_uses_with(flipped := BinaryOp("xor", flips, flips))
            flipped.set_operand(0, value)
            flipped.move_before(at)
    return Comparison(case.numbering.function, parts.function, version=case.llvm_version)


def _judged(comparison: Comparison, input: AnyInput) -> Refinement:
    """Instructions whose results are dead still run, so what only they could cause is let go."""
    before, after = comparison.behaviours(arguments_of(input), environment_of(input))
    for trace in after.traces:
        if trace.ending is Ending.UNDEFINED or trace.queries.keys() - before.traces[0].queries:
            return _UNDECIDED
    found = compare(after, before)
    return _UNDECIDED if found.aspect == "undefined" else found


def check_demands(name: str, case: Analysed, answer: Demands) -> None:
    parts, dead = case.numbering, dict[int, int]()
    for claim in answer.claims:
        value = numbered(parts.values, claim.value, "value")
        bits = value.type.scalar.primitive_bits
        if not (is_integer(value) and re.fullmatch(f"[01]{{{bits}}}", claim.demanded)):
            raise Malformed(f"{claim.demanded!r} is no mask for the type {value.type}")
        if value.use_count and (mask := ones(bits) - int(claim.demanded, 2)):
            dead[claim.value] = dead.get(claim.value, 0) | mask
    if not dead:
        without_evidence(case, has_claims=False)
    inputs = list(dict.fromkeys(visits[0].input for visits in observed(case).runs if visits))
    is_tested = False
    for turn, pattern in enumerate(_PATTERNS):
        comparison = _changed(case, dead, pattern)
        step = max(1, len(inputs) * len(_PATTERNS) // _MOST_INPUTS)
        for input in inputs[turn % step :: step]:
            found = _judged(comparison, input)
            is_tested |= found.verdict is Verdict.YES and not found.is_vacuous
            if found.verdict is Verdict.NO:
                raise _explained(name, case, dead, pattern, input, found)
    if not is_tested:
        without_evidence(case, has_claims=True)


def _explained(
    name: str,
    case: Analysed,
    dead: dict[int, int],
    pattern: str,
    input: AnyInput,
    found: Refinement,
) -> Exception:
    """By the last value that makes the difference alone, as demand flows backwards from it.

    One of which nothing is demanded is replaced all the same, lest it make poison of a change.
    """
    values, culprits = case.numbering.values, sorted(dead, reverse=True)
    widths = {number: values[number].type.scalar.primitive_bits for number in dead}
    unused = {number: mask for number, mask in dead.items() if mask == ones(widths[number])}
    for number in culprits:
        later = {other: mask for other, mask in unused.items() if other > number}
        alone = _judged(_changed(case, {number: dead[number], **later}, pattern), input)
        if alone.verdict is Verdict.NO:
            culprits, found = [number], alone
            break
    claim = " and ".join(
        f"only the bits {ones(widths[number]) - dead[number]:0{widths[number]}b} of "
        f"{case.numbering.name(values[number])} are demanded"
        for number in culprits
    )
    blame = min(name_of(cast(Instruction, each)) for each in values[culprits[0]].users)
    return refuted(case, name, claim, input, f"if others are changed, {found.why}", blame)
