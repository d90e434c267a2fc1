"""Whether one behaviour may replace another.

A target refines a source if it does nothing that the source could not do. Undefined behaviour may
become anything, poison any value, and `undef` any value but poison. Both `YES` and `NO` are
certain; whatever rests on an unknown is `INCONCLUSIVE`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from llconform.reference.ir.execution.addresses import Address
from llconform.reference.ir.execution.behaviour import Behaviour, Ending, Snapshot, Trace
from llconform.reference.ir.execution.encoding import bits_of
from llconform.reference.ir.execution.memory import Allocation, Byte, Fragment
from llconform.reference.ir.execution.values import (
    POISON,
    Datum,
    Doubt,
    Pointer,
    Scalar,
    Unknown,
    known_and_mask,
    scalars,
)


class Verdict(StrEnum):
    YES = "yes"
    NO = "no"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True, slots=True)
class Refinement:
    verdict: Verdict
    #: Where the doubt or difference lies: `result`, `memory`, `calls`, `undefined` or `undecided`.
    aspect: str = ""
    why: str = ""
    #: It is `YES` only because the source is undefined.
    is_vacuous: bool = False
    #: It is `YES` for those of the target's nondeterministic choices that were tried.
    is_sampled: bool = False


_REFINES: Final = Refinement(Verdict.YES)


def refines(target: Behaviour, source: Behaviour) -> Refinement:
    """Whether `target` may replace `source`. Both must come from the same input."""
    if source.is_undefined:
        return _REFINES
    found = _on_every_path(target, source)
    if found.verdict is Verdict.INCONCLUSIVE:
        for witness in target.witnesses:
            if (particular := _on_every_path(witness, source)).verdict is Verdict.NO:
                return particular
    return found


def _on_every_path(target: Behaviour, source: Behaviour) -> Refinement:
    """Any one trace may be impossible, so only what holds for all pairs is certain."""
    pairs = [_worst(_compare(new, old)) for new in target.traces for old in source.traces]
    if len({pair.verdict for pair in pairs}) == 1:
        return pairs[0]
    return Refinement(Verdict.INCONCLUSIVE, "undecided", "it depends on a branch on an unknown")


def _worst(parts: Iterable[Refinement]) -> Refinement:
    worst = _REFINES
    for part in parts:
        if part.verdict is Verdict.NO:
            return part
        if worst.verdict is Verdict.YES:
            worst = part
    return worst


def _compare(target: Trace, source: Trace) -> Iterator[Refinement]:
    if source.ending is Ending.UNDEFINED:
        return
    if source.ending is Ending.UNDECIDED:
        yield Refinement(Verdict.INCONCLUSIVE, "undecided", f"in the original: {source.reason}")
        return
    if target.ending is Ending.UNDEFINED:
        yield Refinement(Verdict.NO, "undefined", f"new undefined behaviour: {target.reason}")
    yield from _compare_calls(target, source)
    if target.ending is Ending.UNDECIDED:
        yield Refinement(Verdict.INCONCLUSIVE, "undecided", target.reason)
        return
    yield from _compare_values("result", "the result", target.result, source.result)
    yield from _compare_memory("memory", "", target.memory, source.memory)


def _compare_calls(target: Trace, source: Trace) -> Iterator[Refinement]:
    for number, (new, old) in enumerate(zip(target.calls, source.calls, strict=False), 1):
        call = f"external call {number}"
        if new.callee != old.callee:
            yield Refinement(Verdict.NO, "calls", f"{call} is to @{new.callee}, not @{old.callee}")
        yield from _compare_values("calls", f"an argument of {call}", new.arguments, old.arguments)
        yield from _compare_memory("calls", f"at {call}, ", new.memory, old.memory)
    made, due = len(target.calls), len(source.calls)
    if made > due or (made < due and target.ending is Ending.RETURNED):
        yield Refinement(Verdict.NO, "calls", f"there are {made} external calls, not {due}")


def _compare_values(aspect: str, what: str, target: Datum, source: Datum) -> Iterator[Refinement]:
    new_scalars, old_scalars = list(scalars(target)), list(scalars(source))
    if len(new_scalars) != len(old_scalars):
        yield Refinement(Verdict.INCONCLUSIVE, aspect, f"{what} has another type")
        return
    for new, old in zip(new_scalars, old_scalars, strict=True):
        if (verdict := _scalar_verdict(new, old)) is not Verdict.YES:
            yield Refinement(verdict, aspect, f"{what} is {target!r}, and was {source!r}")


def _compare_memory(
    aspect: str, when: str, target: Snapshot, source: Snapshot
) -> Iterator[Refinement]:
    for name, old_data in source.items():
        new_data = target.get(name)
        if new_data is None or len(new_data) != len(old_data):
            yield Refinement(Verdict.INCONCLUSIVE, aspect, f"{name} is hidden or has another size")
        elif new_data != old_data:
            for offset, (new, old) in enumerate(zip(new_data, old_data, strict=True)):
                if (verdict := _byte_verdict(new, old)) is not Verdict.YES:
                    why = f"{when}byte {offset} of {name} is {new!r}, and was {old!r}"
                    yield Refinement(verdict, aspect, why)


def _byte_verdict(target: Byte, source: Byte) -> Verdict:
    if isinstance(target, Fragment) and isinstance(source, Fragment):
        alike = (target.space, target.position) == (source.space, source.position)
        return _scalar_verdict(target.pointer, source.pointer) if alike else Verdict.INCONCLUSIVE
    if not isinstance(target, (tuple, Fragment)) and not isinstance(source, (tuple, Fragment)):
        return _scalar_verdict(target, source)
    return _worst(map(Refinement, map(_scalar_verdict, bits_of(target), bits_of(source)))).verdict


def _scalar_verdict(target: Scalar, source: Scalar) -> Verdict:
    if source is POISON:
        return Verdict.YES
    if isinstance(source, Unknown) and source.doubt is Doubt.POISON:
        return Verdict.INCONCLUSIVE
    if target is POISON:
        return Verdict.NO
    if isinstance(target, Pointer) or isinstance(source, Pointer):
        return _pointer_verdict(target, source)
    if isinstance(target, Address) and isinstance(source, Address):
        alike = (target.scale, target.offset) == (source.scale, source.offset)
        if alike and _is_same_object(target.allocation, source.allocation):
            return Verdict.YES
    return _bits_verdict(target, source)


def _bits_verdict(target: int | Unknown, source: int | Unknown) -> Verdict:
    (new, new_mask), (old, old_mask) = known_and_mask(target), known_and_mask(source)
    doubt = target.doubt if isinstance(target, Unknown) else None
    newly_open = new_mask & ~old_mask
    if (new ^ old) & ~(new_mask | old_mask) or (newly_open and doubt is Doubt.UNDEF):
        return Verdict.NO
    source_is_exact = isinstance(source, int) or source.doubt is Doubt.UNDEF
    if source_is_exact and not newly_open and doubt is not Doubt.POISON:
        return Verdict.YES
    return Verdict.INCONCLUSIVE


def _pointer_verdict(target: Scalar, source: Scalar) -> Verdict:
    if not (isinstance(target, Pointer) and isinstance(source, Pointer)):
        return Verdict.INCONCLUSIVE
    if _is_same_object(target.allocation, source.allocation):
        return Verdict.YES if target.offset == source.offset else Verdict.NO
    distinct = all(
        each.allocation.shared and not each.allocation.mergeable for each in (target, source)
    )
    return Verdict.NO if distinct else Verdict.INCONCLUSIVE


def _is_same_object(target: Allocation, source: Allocation) -> bool:
    return target.shared and source.shared and target.name == source.name
