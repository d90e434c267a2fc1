"""Whether one behaviour may replace another.

A target refines a source if it does nothing that the source could not do. Undefined behaviour may
become anything, poison any value, and `undef` any value but poison. Both `YES` and `NO` are
certain; whatever rests on an unknown is `INCONCLUSIVE`.

The two are first compared with their choices left open. If that settles nothing, each of some
executions of the target is compared with executions of the source.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

from llconform.reference.ir.execution.activation import DEEPEST_CALL
from llconform.reference.ir.execution.behaviour import Behaviour, Ending, ExternalCall, Trace
from llconform.reference.ir.execution.choices import Picker
from llconform.reference.ir.execution.matching import REFINES, Matcher, Refinement, Verdict, worst
from llconform.reference.ir.execution.outside.reach import pointers_in
from llconform.reference.ir.execution.runs import Witnesses
from llconform.reference.ir.execution.stops import EndlessLoop, Escape, Exhausted, NotProvided
from llconform.reference.ir.execution.volatile import compare_volatile

__all__ = ["Refinement", "Verdict", "compare", "refines"]

_VACUOUS: Final = Refinement(Verdict.YES, is_vacuous=True)
_SAMPLED: Final = Refinement(Verdict.YES, is_sampled=True)
#: A right pass may make a run so many times longer, or once for each bit of its widest type (as
#: when it expands a division), and then longer by so many instructions.
_SLOWDOWN: Final = 64
_SLACK: Final = 10_000
#: A target is given no more fuel than this to show that it is too slow.
_MOST_FUEL: Final = 1_500_000


def refines(target: Behaviour, source: Behaviour) -> Refinement:
    """Whether `target` may replace `source`. Both must come from the same input."""
    found = compare(target, source)
    if found.is_sampled:
        why = "it refines the source for the choices that were tried, but there are others"
        return Refinement(Verdict.INCONCLUSIVE, "undecided", why, is_sampled=True)
    return found


def compare(target: Behaviour, source: Behaviour) -> Refinement:
    """As `refines`, but a sample of the target's choices is enough for a `YES`."""
    if source.is_undefined:
        return _VACUOUS
    target, limit = _on_equal_terms(target, source)
    found = _on_every_path(target, source, limit)
    if found.verdict is not Verdict.INCONCLUSIVE or not (target.runs and source.runs):
        return found
    if any(trace.stop is Exhausted for trace in (*target.traces, *source.traces)):
        return found
    return _by_witnesses(target, source, limit) or found


def _on_equal_terms(target: Behaviour, source: Behaviour) -> tuple[Behaviour, int | None]:
    """The target in the source's world, and the work from which it is too slow if that matters."""
    if not (target.runs and source.runs):
        return target, None
    world = source.runs.world
    if target.runs.world is not world and (world.queries or world.responses):
        world.is_settled = True
        target = target.runs.in_world(world)
    if not target.runs or all(trace.stop is not Exhausted for trace in target.traces):
        return target, None
    if any(trace.ending is Ending.UNDECIDED for trace in source.traces):
        return target, None
    widest = max(
        (type.primitive_bits for type in source.runs.program.dependencies.types), default=0
    )
    limit = max(trace.work for trace in source.traces) * max(_SLOWDOWN, widest) + _SLACK
    if target.runs.fuel < limit:
        target = replace(target.runs, fuel=min(limit, _MOST_FUEL)).behaviour()
    return target, limit


def _by_witnesses(target: Behaviour, source: Behaviour, limit: int | None) -> Refinement | None:
    assert target.runs is not None
    assert source.runs is not None
    if any(each.is_undefined for each in source.runs.few.behaviours):
        return _VACUOUS
    witnesses, results = target.runs.few, []
    for witness in witnesses.behaviours:
        if new_flags := _new_rewrites(witness, source):
            why = f"arithmetic has gained the flag {new_flags[0]}, which allows another result"
            return Refinement(Verdict.NO, "fast-math", why)
        found = _for_witness(witness, source, limit)
        if found.verdict is Verdict.NO or found.is_vacuous:
            return found
        results.append(found.verdict)
    if Verdict.INCONCLUSIVE in results:
        return None
    return REFINES if witnesses.is_exhaustive else _SAMPLED


def _new_rewrites(witness: Behaviour, source: Behaviour) -> list[str]:
    """The flags that allow the target to be rewritten, and that the source has nowhere."""
    used = frozenset().union(*(trace.rewrites for trace in witness.traces))
    if (
        not used
        or not source.runs
        or any(each.ending is Ending.UNDECIDED for each in source.traces)
    ):
        return []
    return sorted(used - source.runs.program.dependencies.rewriting_flags)


def _for_witness(witness: Behaviour, source: Behaviour, limit: int | None) -> Refinement:
    """Whether the source can do what the target does in one execution."""
    assert source.runs is not None
    found = _on_every_path(witness, source, limit)
    if found.verdict is not Verdict.INCONCLUSIVE:
        return found
    if settled := _among(witness, source.runs.few, limit):
        return settled
    shown = [each for each in witness.traces[0].observations() if isinstance(each, int)]
    imitation = Witnesses([source.runs.witness(Picker(preferred=shown))], is_exhaustive=False)
    return _among(witness, imitation, limit) or _among(witness, source.runs.many, limit) or found


def _among(witness: Behaviour, sources: Witnesses, limit: int | None) -> Refinement | None:
    differences = []
    for source in sources.behaviours:
        found = _VACUOUS if source.is_undefined else _on_every_path(witness, source, limit)
        if found.verdict is Verdict.YES:
            return found
        if found.verdict is Verdict.NO:
            differences.append(found)
    is_certain = sources.is_exhaustive and len(differences) == len(sources.behaviours)
    return differences[0] if is_certain else None


def _on_every_path(target: Behaviour, source: Behaviour, limit: int | None) -> Refinement:
    """Any one trace may be impossible, so only what holds for all pairs is certain."""
    pairs = [_traces(new, old, limit) for new in target.traces for old in source.traces]
    if len(pairs) == 1 or len({pair.verdict for pair in pairs}) == 1:
        return pairs[0]
    return Refinement(Verdict.INCONCLUSIVE, "undecided", "it depends on a branch on an unknown")


def _undecided(why: str) -> Refinement:
    return Refinement(Verdict.INCONCLUSIVE, "undecided", why)


def _traces(target: Trace, source: Trace, limit: int | None) -> Refinement:
    if source.ending is Ending.UNDEFINED:
        return REFINES
    if source.ending is Ending.UNDECIDED:
        return _undecided(f"in the original: {source.reason}")
    matcher = Matcher()
    unmodelled = min(
        filter(None, (source.unmodelled, target.unmodelled)), key=lambda each: each[1], default=None
    )
    certain = unmodelled[1] if unmodelled else len(source.calls)
    early = REFINES
    for number, calls in enumerate(zip(target.calls, source.calls, strict=False)):
        if calls[0].callee != calls[1].callee and any(each.is_library for each in calls):
            return _undecided(f"a call to @{calls[1].callee} is one to @{calls[0].callee} now")
        early = worst((early, *_call(matcher, number + 1, *calls)))
        if early.verdict is Verdict.NO:
            found, unmodelled = early, unmodelled if number >= certain else None
            break
    else:
        found = worst((early, worst(_after_calls(matcher, target, source, limit))))
    if found.verdict is Verdict.NO and source.disputed:
        return _undecided(f"passes may assume more of the original: {source.disputed}")
    # The target's call may be new: a pass writes `calloc`, whatever the module means by it.
    if found.verdict is Verdict.NO and target.redefined:
        return _undecided(f"passes may take @{target.redefined} for the library's function")
    if found.verdict is Verdict.NO and unmodelled:
        return _undecided(f"what @{unmodelled[0]} does is not modelled")
    return found


def _call(
    matcher: Matcher, number: int, new: ExternalCall, old: ExternalCall
) -> Iterator[Refinement]:
    name = f"external call {number}"
    if new.callee != old.callee:
        yield Refinement(Verdict.NO, "calls", f"{name} is to @{new.callee}, not @{old.callee}")
        return
    yield from matcher.calls(new, old, name)
    for claim in sorted(new.claims - old.claims - old.implied):
        yield Refinement(Verdict.NO, "calls", f"{name} is now taken to be {claim}, and need not be")
    for index in sorted(new.uncaptured - old.uncaptured):
        if any(each.allocation.writable for each in pointers_in(old.arguments[index : index + 1])):
            why = f"{name} is now taken not to capture argument {index}, and it may"
            yield Refinement(Verdict.NO, "calls", why)


def _after_calls(
    matcher: Matcher, target: Trace, source: Trace, limit: int | None
) -> Iterator[Refinement]:
    made, due = len(target.calls), len(source.calls)
    if target.ending is Ending.UNDEFINED or target.stop is NotProvided:
        yield Refinement(Verdict.NO, "undefined", f"new undefined behaviour: {target.reason}")
    if target.ending is Ending.HALTED and source.ending is not Ending.HALTED:
        yield Refinement(Verdict.NO, "termination", f"it no longer ends: {target.reason}")
    if made > due or (made < due and target.ending is not Ending.UNDECIDED):
        rest: Sequence[ExternalCall] = target.calls[due:] or source.calls[made:]
        verdict = Verdict.INCONCLUSIVE if all(each.is_library for each in rest) else Verdict.NO
        yield Refinement(verdict, "calls", f"there are {made} external calls, not {due}")
        return
    if target.ending is Ending.UNDECIDED:
        yield _too_slow(target, source, limit) or _undecided(target.reason)
        return
    if target.ending is not source.ending:
        old, new = (each.reason or "it returns" for each in (source, target))
        yield Refinement(Verdict.NO, "termination", f"{new}, where before {old}")
    yield from compare_volatile(matcher, target.volatile, source.volatile)
    yield from matcher.values(
        "result", "the result", target.result, source.result, source.result_type
    )
    if source.stop is not Escape:
        yield from matcher.memory("memory", "", target.view, source.view)
    new_queries = target.queries.keys() - source.queries.keys()
    for number in sorted(new_queries) if source.ending is Ending.RETURNED else ():
        why = f"@{target.queries[number]} is called as it was not before, and is not speculatable"
        yield Refinement(Verdict.NO, "calls", why)


def _too_slow(target: Trace, source: Trace, limit: int | None) -> Refinement | None:
    if target.stop is not Exhausted or limit is None or source.stop is EndlessLoop:
        return None
    if target.work >= limit:
        why = f"it has not ended after {target.work} steps, and the original took {source.work}"
        return Refinement(Verdict.NO, "termination", why)
    if target.depth >= DEEPEST_CALL >= 4 * source.depth:
        why = f"{target.reason}, and in the original {source.depth} deep"
        return Refinement(Verdict.NO, "termination", why)
    return None
