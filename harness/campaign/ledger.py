"""A campaign's findings, and which failures are worth shrinking next.

The first failure in a new manner is a finding at once, and is shrunk in place, so its path never
changes. Later ones may be the same defect or another. A few of each kind wait in the backlog, and
a kind that keeps shrinking to old findings gets only a small part of the time. So a common defect
does not starve the search, and a rare one that looks like it is still found.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from llconform.cases.findings import Finding, Origin
from llconform.cases.outcomes import Level, Outcome
from llconform.triage.explanations import Explanations

_MOST_WAITING = 3


@dataclass(frozen=True)
class _Budget:
    """The seconds for which samples of one kind may be shrunk with no new finding."""

    outright: float
    #: Of the time spent searching. It is divided among the kinds.
    share: float


_UNEXPLAINED = _Budget(10.0, 0.2)
#: A defect that hid behind a known failure would let the campaign pass.
_BEHIND_KNOWN = _Budget(3.0, 0.1)
_BEHIND_FINDING = _Budget(1.0, 0.03)
_ALL_SHRINKING = _Budget(60.0, 1.0)


@dataclass
class Changes:
    """What has yet to be stored."""

    #: Findings whose case is new, so that their folders must be written.
    new: set[str] = field(default_factory=set)
    recounted: set[str] = field(default_factory=set)
    backlog: bool = False


class Ledger:
    def __init__(self, findings: Iterable[Finding], backlog: Iterable[Finding]) -> None:
        #: By path. A known failure that has not been generated yet has no hits.
        self._findings = {each.path: each for each in findings}
        #: Samples, by the path of the finding that may explain them, or else by their manner.
        self._backlog: dict[object, list[Finding]] = {}
        self._shrinking: dict[str, tuple[object, Finding]] = {}
        self._barren: dict[object, float] = defaultdict(float)
        self._searched = self._shrunk = 0.0
        self._failed_to_shrink: Counter[str] = Counter()
        self._explanations: dict[str, Explanations] = {}
        self.changes = Changes()
        self._reconsider(backlog)

    def findings(self) -> list[Finding]:
        listed = (each for each in self._findings.values() if each.hits)
        return sorted(listed, key=lambda f: (f.outcome is Outcome.KNOWN, f.level, f.path))

    def backlog(self) -> list[Finding]:
        waiting = [sample for samples in self._backlog.values() for sample in samples]
        return waiting + [s for _, s in self._shrinking.values() if s.path not in self._findings]

    def suspects(self, suite: str | None = None) -> list[Finding]:
        """What a worker needs in order to recognise the findings."""
        return [
            replace(each, case=None, message="", expected="", actual="", requirements=())
            for each in self._findings.values()
            if suite in (None, each.cause.suite)
        ]

    def has_unshrunk(self) -> bool:
        return any(not each.shrunk for each in self._findings.values())

    def apply_known(self, pinned: Iterable[Finding], excuses: Mapping[str, str]) -> None:
        """Let this run's known failures decide what is tolerated, whatever earlier runs' did."""
        for path, reason in excuses.items():
            finding = self._findings[path]
            if reason != finding.reason:
                outcome = Outcome.KNOWN if reason else finding.signature.outcome
                self._put(replace(finding, outcome=outcome, reason=reason))
        for finding in pinned:
            if not self._twin(finding):
                self._findings[finding.path] = finding
        self._reconsider()

    def take(self, charged: Iterable[Finding], samples: Iterable[Finding], seconds: float) -> None:
        self._searched += seconds
        for finding in charged:
            self._credit(finding.path, finding)
        for sample in samples:
            self._offer(sample)

    def next_to_shrink(self, is_chosen: Callable[[Finding], bool], urgent: bool) -> Finding | None:
        """With `urgent`, only a finding that the report would otherwise show unshrunk."""
        if not urgent and self._shrunk > self._allowed(_ALL_SHRINKING, 1):
            return None
        unshrunk = [each for each in self._findings.values() if not each.shrunk]
        for finding in filter(is_chosen, unshrunk):
            if finding.path not in self._shrinking:
                self._shrinking[finding.path] = None, finding
                return finding
        # Most of what waits will be explained once a finding of its manner has been shrunk.
        busy = {_manner(each) for each in (*unshrunk, *(s for _, s in self._shrinking.values()))}
        for kind in () if urgent else sorted(self._backlog, key=self._barren.__getitem__):
            sample = self._backlog[kind][0]
            if is_chosen(sample) and _manner(sample) not in busy and self._can_afford(kind):
                self._backlog[kind].pop(0)
                if not self._backlog[kind]:
                    del self._backlog[kind]
                self._shrinking[sample.path] = kind, sample
                return sample
        return None

    def settle(self, sample: Finding, shrunk: Finding | None, seconds: float) -> None:
        """`shrunk` is None if the sample did not fail again."""
        kind, _ = self._shrinking.pop(sample.path)
        self._shrunk += seconds
        self._barren[kind] += seconds
        self.changes.backlog = True
        if kind is None:
            self._settle_in_place(self._findings[sample.path], shrunk)
        elif (result := self._worth_listing(sample, shrunk)) is None:
            return
        elif twin := self._twin(result):
            self._credit(twin.path, sample)
            self._improve(twin.path, result)
            return
        else:
            requirements = sample.requirements or (sample.requirement,)
            self._put(replace(result, hits=sample.hits or 1, requirements=requirements))
            self._barren[kind] = 0.0
        self._reconsider()

    def give_up(self, sample: Finding, seconds: float) -> None:
        """The sample's worker died, hung or failed. After a few tries it stays as it is."""
        kind, _ = self._shrinking.pop(sample.path)
        self._barren[kind] += max(seconds, 1.0)
        if kind is None:
            self._failed_to_shrink[sample.path] += 1
            if self._failed_to_shrink[sample.path] >= 3:
                self._put(replace(self._findings[sample.path], shrunk=True))

    def _settle_in_place(self, stored: Finding, shrunk: Finding | None) -> None:
        result = shrunk or replace(stored, flaky=True, shrunk=True)
        if result.case is None:  # It came down to one of the suspects, which have no cases.
            result = self._findings[result.path]
        requirements = tuple(sorted({*stored.requirements, result.requirement}))
        self._put(replace(result, path=stored.path, hits=stored.hits, requirements=requirements))

    def _worth_listing(self, sample: Finding, shrunk: Finding | None) -> Finding | None:
        """The features of a flaky failure say nothing, so any finding of its manner stands for it.

        A hang that did not come again may have been the search's own haste.
        """
        if shrunk and not shrunk.flaky:
            return shrunk
        if self._has_finding_like(sample) or (not shrunk and sample.outcome is Outcome.TIMEOUT):
            return None
        return shrunk or replace(sample, flaky=True, shrunk=True)

    def _has_finding_like(self, sample: Finding) -> bool:
        return any(
            _manner(each) == _manner(sample) and each.outcome is not Outcome.KNOWN
            for each in self._findings.values()
        )

    def _improve(self, path: str, shrunk: Finding) -> None:
        """Prefer a generated case to a known failure's stored one, and `core` to `exact`."""
        twin = self._findings[path]
        is_better = twin.origin is Origin.REPLAYED or shrunk.level < twin.level
        if is_better and shrunk.case is not None and not shrunk.flaky:
            requirements = tuple(sorted({*twin.requirements, shrunk.requirement}))
            self._put(replace(shrunk, path=path, hits=twin.hits or 1, requirements=requirements))
            self._reconsider()

    def _twin(self, finding: Finding) -> Finding | None:
        """The finding that this one is an instance of."""
        key = _identity(finding)
        return next((f for f in self._findings.values() if f.shrunk and _identity(f) == key), None)

    def _offer(self, sample: Finding) -> None:
        explanations = self._explanations.get(sample.culprit, Explanations())
        suspect = explanations.likeliest(sample.cause)
        if suspect:
            self._credit(suspect.path, sample)
            sample = replace(sample, hits=0)
        elif not self._has_finding_like(sample):
            requirements = sample.requirements or (sample.requirement,)
            self._put(replace(sample, hits=sample.hits or 1, requirements=requirements))
            self._explanations.setdefault(sample.culprit, explanations).add(sample)
            return
        waiting = self._backlog.setdefault(suspect.path if suspect else _manner(sample), [])
        if len(waiting) < _MOST_WAITING and sample.path not in self._findings:
            waiting.append(sample)
            self.changes.backlog = True
        elif waiting:
            waiting[-1] = _with_hits_of(waiting[-1], sample)
        self._backlog = {kind: samples for kind, samples in self._backlog.items() if samples}

    def _reconsider(self, more: Iterable[Finding] = ()) -> None:
        """The findings have changed, and with them what explains each waiting sample."""
        self._explanations = {}
        for finding in self._findings.values():
            self._explanations.setdefault(finding.culprit, Explanations()).add(finding)
        samples = [*(sample for each in self._backlog.values() for sample in each), *more]
        self._backlog = {}
        for sample in samples:
            self._offer(sample)

    def _credit(self, path: str, failures: Finding) -> None:
        if failures.hits:
            finding = self._findings[path]
            self._findings[path] = _with_hits_of(finding, failures)
            (self.changes.recounted if finding.hits else self.changes.new).add(path)

    def _put(self, finding: Finding) -> None:
        self._findings[finding.path] = finding
        self.changes.new.add(finding.path)

    def _can_afford(self, kind: object) -> bool:
        budget = _UNEXPLAINED
        if isinstance(kind, str):
            known = self._findings[kind].outcome is Outcome.KNOWN
            budget = _BEHIND_KNOWN if known else _BEHIND_FINDING
        return self._barren[kind] < self._allowed(budget, len(self._backlog))

    def _allowed(self, budget: _Budget, kinds: int) -> float:
        return budget.outright + budget.share * self._searched / kinds


def _manner(finding: Finding) -> tuple[object, ...]:
    return finding.culprit, *finding.cause.manner


def _identity(finding: Finding) -> tuple[object, ...]:
    """A known failure is one finding in all of its incidental forms."""
    if finding.outcome is Outcome.KNOWN:
        return _manner(finding), finding.reason
    return finding.culprit, replace(finding.cause, level=Level.CORE)


def _with_hits_of(finding: Finding, other: Finding) -> Finding:
    requirements = tuple(sorted({*finding.requirements, *other.requirements}))
    return replace(finding, hits=finding.hits + other.hits, requirements=requirements)
