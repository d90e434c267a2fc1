"""Puts each failure down to a finding. Certifications, campaigns and pytest share this one policy.

0. A pipeline's failure is first narrowed to one pass and one rewrite (`blame`).
1. A failure that has a gap, known or new, is that gap's, and is not shrunk.
2. One that no finding could explain is shrunk, and becomes a finding unless it then is one.
3. One that a finding could explain is shrunk as far as the `budget` goes, as it may hide another
   defect, and is otherwise put down to that finding.

A new defect's case never shrinks into a known one's. A defect that hides all the same shows as
growth of the known one (`extents`).
"""

import dataclasses
import math
import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import partial
from typing import Protocol

from msgspec.structs import replace

from llconform.cases.constructs import constructs
from llconform.cases.findings import Finding, Origin, Signature
from llconform.cases.outcomes import Outcome
from llconform.engine.judge import Failure, NoFailure
from llconform.engine.probe import Probe
from llconform.triage.blame import blamed, is_of_a_pipeline, narrowed
from llconform.triage.budget import Budget, TimeShare
from llconform.triage.gaps import Gaps
from llconform.triage.known_failures import Excuse
from llconform.triage.ledger import Ledger
from llconform.triage.shrink import Shrinker

_SHRINK_SECONDS = 20.0
#: How many times sooner a hang is given up on while it is shrunk.
_HASTE = 20
#: How often a new finding must fail again, not to be marked flaky. The costly kinds are asked less.
_RERUNS = {Outcome.WRONG: 10, Outcome.CRASH: 3}
#: Past this many findings with one symptom, other than gaps, more would tell the reader nothing.
_MOST_ALIKE = 60


class Admission(Protocol):
    budget: Budget

    def admit(
        self, failure: Failure, origin: Origin, probe: Probe, is_random: bool
    ) -> Finding | None:
        """The finding that the failure is put down to, or None for a timeout that did not recur."""


class Triage:
    def __init__(self) -> None:
        self.excuses: list[Excuse] = []
        self.budget = Budget()
        self.behind_known = TimeShare()
        #: Told of each new finding at once.
        self.announce: Callable[[Finding], None] = lambda finding: None
        #: For a campaign: the first failure with a symptom is left unshrunk, to be stored at once,
        #: and so is any that comes after this time.
        self.deadline = math.inf
        self._new = Ledger()
        self._gaps: dict[object, Gaps] = {}

    def learn(self, suspects: Iterable[Finding]) -> None:
        """The findings of all workers, in place of its own."""
        self._new = Ledger(replace(each, culprit="", hits=0, cases=0) for each in suspects)

    def admit(
        self, failure: Failure, origin: Origin, probe: Probe, is_random: bool
    ) -> Finding | None:
        if is_of_a_pipeline(failure) and (met := self._crashing_like(failure)):
            return met
        # An entry may name the whole pipeline, and each try of a hang costs the timeout.
        if not (self._may_be_known(failure) or failure.outcome is Outcome.TIMEOUT):
            failure, probe = narrowed(failure, probe)
        failure = blamed(failure, probe, is_shrunk=False)
        excuses = [each for each in self.excuses if each.may_cover(failure)]
        alike = [
            each
            for each in self._new.alike(failure.cause)
            if failure.requirement.level.includes(each.level)
        ]
        suspects = [each.finding for each in excuses]
        suspects += [each for each in alike if each.cause.may_explain(failure.cause)]
        if gaps := [each for each in suspects if each.signature.is_gap]:
            return _likeliest(gaps, failure)
        if gap := self._gap(failure, origin, probe, excuses):
            return gap
        is_late = time.monotonic() > self.deadline
        if self.budget.is_novel(failure):
            suspects, alike = [], alike * (not is_late and any(each.shrunk for each in alike))
            # Left unshrunk, a known failure would fail a campaign that ends soon after.
            if alike or (excuses and not is_late):
                return self._diagnose(failure, origin, probe)[0]
        if not suspects and (is_late or (not alike and self.deadline < math.inf)):
            return self._record(replace(failure.as_finding(origin), shrunk=False))
        if not (suspects or alike):
            return self._diagnose(failure, origin, probe)[0]
        # With no suspect, the run has failed already, and one finding with its symptom stands in.
        suspect = _likeliest(suspects or alike, failure)
        is_crowded = sum(not each.signature.is_gap for each in alike) >= _MOST_ALIKE
        is_waiting = any(not each.shrunk for each in alike)
        is_noise = suspect.flaky and suspect.cause.may_explain(failure.cause)
        if is_late or is_crowded or is_waiting or is_noise:
            return suspect
        is_listed = suspect.is_known and suspect.cause.may_explain(failure.cause)
        if is_listed and self.deadline < math.inf and self.behind_known.is_used_up:
            return suspect
        if not self.budget.allows(suspect, failure, is_random):
            return suspect
        restarts, started = probe.implementation.restarts, time.monotonic()
        finding, shrinker = self._diagnose(failure, origin, probe)
        if is_listed and finding and finding.is_known:
            self.behind_known.seconds_spent += time.monotonic() - started
        if not finding or finding.is_known or any(each.path == finding.path for each in alike):
            cost = shrinker.attempts, shrinker.effort, probe.implementation.restarts - restarts
            self.budget.charge(suspect, failure, is_random, cost)
        return finding

    def settle(self, failure: Failure, origin: Origin, probe: Probe) -> Finding | None:
        """The finding of a failure that was left unshrunk, whatever that costs."""
        excuses = [each for each in self.excuses if each.may_cover(failure)]
        gap = self._gap(failure, origin, probe, excuses)
        return gap or self._diagnose(failure, origin, probe)[0]

    def recheck(self, finding: Finding, probe: Probe) -> Finding:
        """A finding of an earlier run, as it stands with this implementation and these excuses."""
        verdict, unexcused = probe.retry(finding.typed_case()), finding.signature.outcome
        finding = replace(finding, outcome=unexcused, reason="", growth="")
        if not isinstance(verdict, Failure):
            # A flaky case passed before as well, so that shows nothing.
            may_recur = finding.flaky and unexcused is not Outcome.TIMEOUT
            if verdict is NoFailure.PASS and finding.shrunk and not may_recur:
                return replace(finding, fixed=True)
            return finding
        finding, verdict = replace(finding, fixed=False), self._blamed(verdict, probe)
        if finding.shrunk and (excuse := self.excuse(verdict)):
            return excuse.excusing(finding)
        if finding.cause.may_explain(verdict.cause):
            return finding
        return replace(
            verdict.as_finding(finding.origin),
            path=finding.path,
            culprit=finding.culprit,
            requirements=(finding.requirement,),
            hits=1,
            shrunk=False,
        )

    def excuse(self, shrunk: Failure) -> Excuse | None:
        return next((each for each in self.excuses if each.covers(shrunk)), None)

    def _may_be_known(self, failure: Failure) -> bool:
        return any(each.may_cover(failure) for each in self.excuses)

    def _crashing_like(self, failure: Failure) -> Finding | None:
        """A new finding with its place, which saves the restarts of finding the pass again.

        A known failure is not taken on trust in this way, since another pass may crash there too.
        """
        place = failure.cause.place
        return next((each for each in self._new if place and each.cause.place == place), None)

    def _blamed(self, shrunk: Failure, probe: Probe) -> Failure:
        """Blaming may put a later form of the case in its place, which has other features."""
        is_covered = any(each.covers(shrunk) for each in self.excuses if not each.entry.blame)
        return shrunk if is_covered else blamed(shrunk, probe)

    def _gap(
        self, failure: Failure, origin: Origin, probe: Probe, excuses: list[Excuse]
    ) -> Finding | None:
        requirement = failure.requirement
        examples = requirement.family.feature_examples
        if not examples or failure.mismatch.gap is not None:
            return None
        key = requirement.operation, requirement.check, examples, probe.implementation
        if key not in self._gaps:
            self._gaps[key] = Gaps(probe)
        found = self._gaps[key].of(failure, partial(self._shrunk_example, probe))
        if not found:
            return None
        features, witness = found
        # Format 1 listed a gap by its simplest case. An entry for another form is for that alone.
        if (excuse := self.excuse(witness)) and not excuse.entry.explains:
            return excuse.finding
        if any(constructs(each.finding.typed_case()) >= {*features} for each in excuses):
            return None
        return self._record(witness.as_finding(origin, _gap_signature(witness, features)))

    def _shrunk_example(
        self, probe: Probe, example: Failure, is_off_limits: Callable[[Failure], bool]
    ) -> Failure:
        return Shrinker(example, probe, _SHRINK_SECONDS, is_off_limits).shrink(lambda _: True)

    def _diagnose(
        self, failure: Failure, origin: Origin, probe: Probe
    ) -> tuple[Finding | None, Shrinker]:
        """Shrink the failure, and see whether a new finding recurs."""
        implementation, is_hang = probe.implementation, failure.outcome is Outcome.TIMEOUT
        seconds = implementation.supervision.timeout / _HASTE
        hasty = partial(implementation.waiting, seconds) if is_hang else nullcontext
        with hasty():
            shrunk, shrinker = self._shrunk(failure, probe)
            narrower, wider = (shrunk, probe) if self.excuse(shrunk) else narrowed(shrunk, probe)
        # In haste, a slow pass looks like one that hangs.
        if narrower is not shrunk and (not is_hang or _steady(narrower, wider)):
            failure, probe, attempts = narrower, wider, shrinker.attempts
            with hasty():
                shrunk, shrinker = self._shrunk(failure, probe)
            shrinker.attempts += attempts
        return self._finding(failure, shrunk, shrinker.out_of_time, origin, probe), shrinker

    def _shrunk(self, failure: Failure, probe: Probe) -> tuple[Failure, Shrinker]:
        unrelated = [each for each in self.excuses if not each.may_cover(failure)]
        # The last steps may be needed to bring out the pattern of an entry that has a blame.
        unrelated = [each for each in unrelated if not each.entry.blame]
        shrinker = Shrinker(
            failure,
            probe,
            _SHRINK_SECONDS,
            is_off_limits=lambda smaller: any(each.may_cover(smaller) for each in unrelated),
        )
        shrunk = shrinker.shrink(lambda smallest: self._is_familiar(self._blamed(smallest, probe)))
        return self._blamed(shrunk, probe), shrinker

    def _finding(
        self, failure: Failure, shrunk: Failure, is_cut_short: bool, origin: Origin, probe: Probe
    ) -> Finding | None:
        if excuse := self.excuse(shrunk):
            return replace(excuse.excusing(shrunk.as_finding(origin)), path=excuse.finding.path)
        finding = _as_finding(shrunk, origin)
        if self._has_steady_twin(finding):
            return self._record(finding)
        if is_cut_short:
            suspects = [each.finding for each in self.excuses if each.may_cover(shrunk)]
            suspects += [
                f for f in self._new.alike(shrunk.cause) if f.cause.may_explain(shrunk.cause)
            ]
            if suspects:
                return _likeliest(suspects, shrunk)
        probe.implementation.close()
        steady = _steady(shrunk, probe) if shrunk.case is not failure.case else None
        failure = shrunk if shrunk.case is failure.case else failure
        # A timeout has recurred alone before it is reported, unless the search was in haste.
        if failure.outcome is Outcome.TIMEOUT and not probe.implementation.hanging:
            steady = steady or failure
        if steady := steady or _steady(failure, probe):
            return self._record(_as_finding(steady, origin))
        if failure.outcome is Outcome.TIMEOUT:
            return None
        return self._record(replace(failure.as_finding(origin), flaky=True))

    def _is_familiar(self, failure: Failure) -> bool:
        if failure.mismatch.gap is not None or self.excuse(failure):
            return True
        return self._has_steady_twin(failure.as_finding(Origin.GENERATED))

    def _has_steady_twin(self, finding: Finding) -> bool:
        twin = self._new.twin(finding)
        return twin is not None and not twin.flaky

    def _record(self, finding: Finding) -> Finding:
        is_new = self._new.twin(finding) is None
        finding = self._new.add(finding)
        if is_new:
            self.announce(finding)
        return finding


def _likeliest(suspects: list[Finding], failure: Failure) -> Finding:
    """One that gave the same message, or else the most specific."""
    return max(suspects, key=lambda f: (f.signature.error == failure.error, len(f.cause.features)))


def _as_finding(shrunk: Failure, origin: Origin) -> Finding:
    gap = shrunk.mismatch.gap
    return shrunk.as_finding(origin, None if gap is None else _gap_signature(shrunk, gap))


def _gap_signature(failure: Failure, features: tuple[str, ...]) -> Signature:
    """A parser's message varies with what stands around an unknown keyword, so it is left out."""
    return replace(failure.signature, features=features, error=failure.site, is_gap=True)


def _steady(failure: Failure, probe: Probe) -> Failure | None:
    """The failure if it recurs every time. A crash that moves about has no site."""
    for _ in range(_RERUNS.get(failure.outcome, 1)):
        again = probe.verdict(failure.case)
        if not (isinstance(again, Failure) and again.is_like(failure)):
            return None
        if again.error != failure.error:
            failure = dataclasses.replace(failure, error="")
    return failure
