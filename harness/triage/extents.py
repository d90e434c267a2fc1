"""How much a defect explains, and whether a known one has grown beyond chance.

Fixed cases are the same in every run, so one more failure among them is growth. Random ones are
compared by their rates, each with a wide confidence interval.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from llconform.cases.findings import Cause, Finding
from llconform.cases.outcomes import Outcome
from llconform.corpus.known import ANY, Extent, Rate
from llconform.triage.known_failures import Excuse
from llconform.triage.ledger import ranked

#: Standard deviations on either side, and the gap that must be left between the two intervals.
_DEVIATIONS = 3.0
_MARGIN = 1.25
#: The interval is too narrow for counts below this.
_LEAST_HITS = 5

Extents = dict[str, Extent]


class FailureLog(Struct):
    """A family's failures as they occurred, so that any cause can be measured afterwards."""

    #: By requirement, how many cases were tried, with no hits.
    tried: Extents = {}
    #: The requirement, whether the cases were random, their cause, and how many they were.
    failures: list[tuple[str, bool, Cause, int]] = []

    def extents_of(self, cause: Cause) -> Extents:
        """A failure counts for every cause that may explain it, so no shrinking bears on this."""
        hits: Counter[tuple[str, bool]] = Counter()
        for requirement, is_random, seen, count in self.failures:
            if cause.may_explain(seen) and seen.level is cause.level:
                hits[requirement, is_random] += count
        return {
            id: Extent((hits[id, True], each.random[1]), (hits[id, False], each.fixed[1]))
            for id, each in self.tried.items()
        }


class RunningExtents:
    """Measures each cause from when it is first named, and keeps nothing else."""

    def __init__(self) -> None:
        self._extents: dict[Cause, Extents] = {}

    def add(self, observations: FailureLog, causes: Iterable[Cause]) -> None:
        for cause in set(causes):
            extents, more = self._extents.setdefault(cause, {}), observations.extents_of(cause)
            extents |= pooled([{id: extents[id] for id in more if id in extents}, more])

    def of(self, cause: Cause) -> Extents:
        return self._extents.get(cause, {})


def pooled(many: Iterable[Extents]) -> Extents:
    """Of runs on different random cases. Their fixed cases are the same, and count once."""
    total: Extents = {}
    for extents in many:
        for id, new in extents.items():
            old = total.get(id, Extent())
            random = old.random[0] + new.random[0], old.random[1] + new.random[1]
            total[id] = Extent(random, old.fixed if old.fixed[1] else new.fixed)
    return total


def to_record(extents: Extents, requirement: str, is_whole_suite: bool) -> Extents:
    """The rows for an entry. If the whole suite was run, no other requirement fails more often."""
    rows = {
        id: each
        for id, each in sorted(extents.items())
        if each.random[0] or each.fixed[0] or (id == requirement and each != Extent())
    }
    if is_whole_suite and (rates := [each.random for each in rows.values() if each.random[1]]):
        rows[ANY] = Extent(max(rates, key=lambda rate: _bound(rate, _DEVIATIONS)))
    return rows


def is_outdated(recorded: Extents, measured: Extents, cause: Cause) -> bool:
    """Random counts differ on every run, which is no reason to change a file."""
    if not recorded:
        return bool(measured)
    shared = [(recorded[id].fixed, measured[id].fixed) for id in recorded.keys() & measured.keys()]
    has_changed = any(now[1] and before != now for before, now in shared)
    return has_changed or bool(_growth(recorded, measured, cause))


def with_growth(
    findings: Iterable[Finding], measured: Iterable[tuple[Excuse, Extents]]
) -> list[Finding]:
    """The findings, of which those are no longer known whose entries have grown.

    Where a new finding has the same symptom, the growth is taken to be its doing.
    """
    listed = list(findings)
    accounted_for = {each.cause.symptom for each in listed if not each.is_known}
    for excuse, extents in measured:
        grown = _growth(excuse.entry.explains, extents, excuse.cause)
        if not grown or excuse.cause.symptom in accounted_for:
            continue
        own = (f for f in listed if f.is_known and f.signature == excuse.finding.signature)
        finding = next(own, excuse.finding)
        failing = replace(
            finding,
            outcome=finding.signature.outcome,
            reason="",
            growth=f"{next(iter(grown.values()))}. The entry's reason: {finding.reason}",
            requirements=tuple(sorted({*finding.requirements, *grown})),
        )
        listed = [*(each for each in listed if each is not finding), failing]
    return ranked(listed)


def _growth(recorded: Mapping[str, Extent], measured: Extents, cause: Cause) -> dict[str, str]:
    grown = {}
    for id, now in measured.items():
        before = recorded.get(id) or recorded.get(ANY) or Extent()
        # Whether a crash or a hang comes may depend on what was asked before.
        is_exact = before.fixed[1] == now.fixed[1] and cause.outcome is Outcome.WRONG
        if _has_grown(before.random, now.random):
            grown[id] = _in_words(id, "random", before.random, now.random)
        elif now.fixed[0] > before.fixed[0] if is_exact else _has_grown(before.fixed, now.fixed):
            grown[id] = _in_words(id, "fixed", before.fixed, now.fixed)
    return grown


def _in_words(requirement: str, kind: str, before: Rate, now: Rate) -> str:
    return (
        f"it fails {now[0]:,} of {now[1]:,} {kind} cases of {requirement}, "
        f"and its known-failure entry allows for {before[0]:,} of {before[1]:,}"
    )


def _has_grown(before: Rate, now: Rate) -> bool:
    if not before[1] or now[0] < _LEAST_HITS:
        return False
    return _bound(now, -_DEVIATIONS) > _MARGIN * _bound(before, _DEVIATIONS)


def _bound(rate: Rate, z: float) -> float:
    """An end of Wilson's score interval."""
    hits, cases = rate
    spread = z * math.sqrt(hits * (cases - hits) / cases + z * z / 4)
    return (hits + z * z / 2 + spread) / (cases + z * z)
