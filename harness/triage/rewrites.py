"""What a pass did wrong in a miscompiled case, in words that its variants share."""

import dataclasses
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Final

from msgspec.structs import replace

from llconform.cases.transforms import Transformation, Transformed
from llconform.cases.transforms.pipeline_syntax import bare_name
from llconform.engine.judge import Failure
from llconform.engine.probe import Probe
from llconform.reference.ir.execution import Refinement, Verdict
from llconform.reference.ir.model import (
    AttributeList,
    AttributeSet,
    CallBase,
    Function,
    Instruction,
    Module,
)
from llconform.suites.transforms.checks import judgements
from llconform.triage.differences import SWAPPED, rewrite_between
from llconform.triage.passes import with_result

#: In instructions. A larger case has too many changes to tell which one matters.
_LARGEST: Final = {True: 150, False: 20}
_NO_LIMIT: Final = 10**9
#: They merge instructions that are alike with the same code, whatever the opcode and the flag.
_MERGING: Final = frozenset(("newgvn", "gvn-hoist", "gvn-sink", "early-cse", "mldst-motion"))
#: They say how values are passed, and claim nothing.
_OF_THE_ABI: Final = frozenset(
    ("byval", "byref", "sret", "inalloca", "preallocated", "elementtype", "immarg", "nest")
)


def with_rewrite(failure: Failure, probe: Probe, is_shrunk: bool) -> Failure:
    case = failure.case
    assert isinstance(case, Transformation)
    if case.size() > _LARGEST[is_shrunk] or not case.inputs:
        return failure
    before, after = _around_wrong_rewrite(case, probe) or (case, None)
    after = after or with_result(case, Transformed(failure.mismatch.actual))
    if after is None or (difference := _difference(before, after.shared_module)) is None:
        return failure
    claim = _false_claim(before, after)
    # InstCombine infers in many rewrites, and other passes in one analysis for each claim.
    if case.subject() != "instcombine" and _is_inferred(claim, before, after):
        return dataclasses.replace(failure, blame=f"wrong {claim}", is_patternless=True)
    if claim in _flags(after.shared_module) and bare_name(case.subject()) in _MERGING:
        return dataclasses.replace(failure, blame="wrong flag", is_patternless=True)
    rewrite = rewrite_between(before.shared_module, after.shared_module, case.entry)
    # Whatever the instruction with the flag, the pass has moved it or branched on it in one place.
    if claim and not rewrite and _is_moved(claim, before, after):
        return dataclasses.replace(failure, blame=f"wrong {claim}", is_patternless=True)
    blame = ", ".join(filter(None, (rewrite, claim and f"wrong {claim}"))) or _kind(difference)
    if claim and rewrite == SWAPPED:  # One piece of code commutes every intrinsic.
        blame = f"{SWAPPED}, wrong attribute"
        return dataclasses.replace(failure, blame=blame, is_patternless=True)
    # What earlier rewrites make of a case varies less than the case does.
    if is_shrunk and before is not case and before.size() <= case.size():
        later = probe.retry(before)
        failure = later if isinstance(later, Failure) and later.is_like(failure) else failure
    return dataclasses.replace(failure, blame=blame)


def _around_wrong_rewrite(
    case: Transformation, probe: Probe
) -> tuple[Transformation, Transformation | None] | None:
    """The module just before and just after it. None if the pass cannot be stopped."""

    def answer(limit: int) -> object:
        limited = replace(case, rewrites=limit)
        return probe.implementation.ask_one(probe.requirement.operation, limited)

    def is_wrong_after(limit: int) -> bool:
        result = with_result(case, answer(limit))
        return result is not None and _difference(case, result.shared_module) is not None

    whole = answer(_NO_LIMIT) if case.subject() == "instcombine" else None
    if not isinstance(whole, Transformed) or not whole.rewrites:
        return None
    first = bisect_left(range(whole.rewrites), True, key=is_wrong_after)
    before = with_result(case, answer(first - 1)) if first else case
    return None if before is None else (before, with_result(case, answer(first)))


def _difference(case: Transformation, result: Module) -> Refinement | None:
    source, target = case.shared_module.get(case.entry), result.get(case.entry)
    assert isinstance(source, Function)
    assert isinstance(target, Function)
    found = (each for _, each, _ in judgements(case, source, target))
    return next((each for each in found if each.verdict is Verdict.NO), None)


def _kind(difference: Refinement) -> str:
    if difference.aspect == "undefined" or "poison" in difference.why.lower():
        return "poison or undefined behaviour"
    return "no termination" if difference.aspect == "termination" else "another value"


def _sets(attributes: AttributeList) -> tuple[AttributeSet, ...]:
    return attributes.function, attributes.result, *attributes.parameters


def _claims(module: Module) -> Iterator[str]:
    """Its flags, metadata and attributes. LLVM's own for intrinsics are taken on trust."""
    holders: list[Function | CallBase] = [it for it in module.functions if not it.is_intrinsic]
    for op in module.instructions():
        yield from (*op.flags, *(f"!{kind}" for kind in op.attachments if kind != "dbg"))
        if isinstance(op, CallBase):
            holders.append(op)
    for holder in holders:
        for each in _sets(holder.attributes):
            yield from each.keywords.keys() - _OF_THE_ABI


def _without(module: Module, claims: Collection[str]) -> Module:
    for holder in (*module.functions, *module.instructions()):
        if isinstance(holder, Function | CallBase):
            function, result, *rest = (each.without(*claims) for each in _sets(holder.attributes))
            holder.attributes = AttributeList(function, result, tuple(rest))
        if isinstance(holder, Instruction):
            holder.flags = holder.flags.difference(claims)
            holder.attachments = {
                kind: node for kind, node in holder.attachments.items() if f"!{kind}" not in claims
            }
    return module


def _is_inferred(claim: str, before: Transformation, after: Transformation) -> bool:
    """Whether it is an attribute or metadata, of which the result has more."""
    old, new = (Counter(_claims(each.shared_module))[claim] for each in (before, after))
    return new > old and claim not in _flags(after.shared_module)


def _is_moved(claim: str, before: Transformation, after: Transformation) -> bool:
    """Whether the result has it as often as before, and has new blocks."""
    modules = before.shared_module, after.shared_module
    old, new = (Counter(_claims(each))[claim] for each in modules)
    old_blocks, new_blocks = (sum(len(list(it)) for it in each.functions) for each in modules)
    return new == old and new_blocks > old_blocks


def _flags(module: Module) -> set[str]:
    return {flag for op in module.instructions() for flag in op.flags}


def _false_claim(before: Transformation, after: Transformation) -> str:
    """The flag, metadata or attribute that alone makes the result wrong, if any does."""
    old, new = (Counter(_claims(each.shared_module)) for each in (before, after))

    def is_wrong_with(kept: str) -> bool:
        return _difference(before, _without(after.module(), new.keys() - {kept})) is not None

    if not new or is_wrong_with(""):
        return ""
    return next(filter(is_wrong_with, sorted(new, key=lambda it: (new[it] <= old[it], it))), "")
