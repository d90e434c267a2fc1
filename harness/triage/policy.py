"""From failures to findings: which to shrink, which are the same, and which are known.

One defect fails hundreds of cases, too many to shrink. A failure that no finding so far could
explain is always shrunk. One that a finding could explain is shrunk while that finding's allowance
lasts, as it may hide another defect, and after that is put down to the finding. Behind a known
failure the allowance is larger, and larger still for failures with a new pair of features.
"""

from collections import Counter, defaultdict
from contextlib import nullcontext
from itertools import combinations_with_replacement
from typing import Protocol

from llconform.cases.findings import Cause, Finding, Origin
from llconform.cases.outcomes import Outcome
from llconform.engine.judge import Failure, NoFailure
from llconform.engine.probe import Probe
from llconform.reports.model import StaleEntry
from llconform.triage.explanations import Explanations
from llconform.triage.known_failures import Pin
from llconform.triage.shrink import Shrinker

# Allowances, in cases tried. More goes to known failures, where a hidden defect would pass the run.
_ALLOWANCE_NEW = 1000
_ALLOWANCE_KNOWN = 4000
_COST_OF_A_LOSS = 300
# And for all of a suite's findings together, in sizes of cases tried: a library may have dozens.
# After that, only a requirement's first failure is shrunk, and only if it is small.
_ALLOWANCE_OF_A_SUITE = 150_000
_SMALL = 20
_SHRINK_SECONDS = 20.0
#: How often a new finding must fail again, not to be marked flaky. The costly kinds are asked less.
_RERUNS = {Outcome.WRONG: 10, Outcome.CRASH: 3}


class Admission(Protocol):
    def admit(self, failure: Failure, origin: Origin, probe: Probe) -> Finding:
        """The finding that the failure is put down to."""


class Triage:
    def __init__(self) -> None:
        self._pins: list[Pin] = []
        self._blankets: dict[Pin, Finding] = {}
        self.explanations = Explanations()
        self._spent: Counter[tuple[Cause, Origin]] = Counter()
        self._attempts = self._effort = 0
        self._pairs_shrunk: dict[Cause, set[tuple[str, str]]] = defaultdict(set)
        self._spent_on_suite: Counter[str] = Counter()
        self._shrunk_for: set[tuple[Cause, str]] = set()

    def confirm(self, pin: Pin, probe: Probe) -> Finding | StaleEntry:
        """Run a pin's stored case. Only a pin that still fails as it says excuses anything."""
        verdict = probe.verdict(pin.case) if probe.can_try(pin.case) else NoFailure.UNSUPPORTED
        if isinstance(verdict, Failure) and pin.matches(verdict.cause):
            self._pins.append(pin)
            finding = self._record(verdict, Origin.REPLAYED)
            if pin.is_blanket:
                self._blankets[pin] = finding
            return finding
        if isinstance(verdict, Failure):
            problem = f"unmatched: its case now fails as {verdict.signature}"
        elif verdict is NoFailure.PASS:
            problem = "fixed: its case passes"
        else:
            problem = f"unmatched: its case is {verdict.name.lower()}"
        return StaleEntry(pin.entry.signature, pin.entry.reason, problem, pin.is_deviation)

    def admit(self, failure: Failure, origin: Origin, probe: Probe) -> Finding:
        for pin, finding in self._blankets.items():
            if pin.matches(failure.cause):
                return finding
        suspect = self.explanations.likeliest(failure.cause)
        if suspect and not self._worth_shrinking(suspect, failure, origin):
            return suspect
        losses, attempts, effort = probe.implementation.losses, self._attempts, self._effort
        finding = self.settle(failure, origin, probe)
        if suspect:
            cost = (probe.implementation.losses - losses) * _COST_OF_A_LOSS
            self._spent[suspect.cause, origin] += 1 + self._attempts - attempts + cost
            self._spent_on_suite[failure.cause.suite] += self._effort - effort
        return finding

    def settle(self, failure: Failure, origin: Origin, probe: Probe) -> Finding:
        """Shrink the failure whatever it costs, and see whether a new finding recurs."""
        shrunk, shrinker = self._shrink(failure, probe)
        self._attempts += shrinker.attempts
        self._effort += shrinker.effort
        if self._is_familiar(shrunk):
            return self._record(shrunk, origin)
        if shrinker.out_of_time and (likeliest := self.explanations.likeliest(shrunk.cause)):
            return likeliest
        probe.implementation.close()
        if _is_steady(shrunk, probe):
            return self._record(shrunk, origin)
        flaky = shrunk is failure or not _is_steady(failure, probe)
        return self._record(failure, origin, flaky)

    def excuse(self, cause: Cause) -> str:
        """The reason of the confirmed pin that covers a shrunk failure, if one does."""
        return next((pin.entry.reason for pin in self._pins if pin.matches(cause)), "")

    def _worth_shrinking(self, suspect: Finding, failure: Failure, origin: Origin) -> bool:
        known = suspect.outcome is Outcome.KNOWN
        first_of_requirement = (suspect.cause, failure.requirement.id) not in self._shrunk_for
        self._shrunk_for.add((suspect.cause, failure.requirement.id))
        if suspect.flaky and not known:
            return False
        is_spent = self._spent_on_suite[failure.cause.suite] > _ALLOWANCE_OF_A_SUITE
        if known and first_of_requirement and failure.outcome is not Outcome.TIMEOUT:
            return not is_spent or failure.case.size() <= _SMALL
        if is_spent:
            return False
        spent = self._spent[suspect.cause, origin]
        if known and self._has_new_pair(suspect, failure):
            return spent < 3 * _ALLOWANCE_KNOWN
        return spent < (_ALLOWANCE_KNOWN if known else _ALLOWANCE_NEW)

    def _has_new_pair(self, suspect: Finding, failure: Failure) -> bool:
        """Two features that have not yet failed together are the best sign of another defect."""
        seen = self._pairs_shrunk[suspect.cause]
        before = len(seen)
        seen.update(combinations_with_replacement(failure.signature.features, 2))
        return len(seen) > before

    def _shrink(self, failure: Failure, probe: Probe) -> tuple[Failure, Shrinker]:
        # A new defect's case must not shrink into a known one's, or the run would pass.
        unrelated = [pin.cause for pin in self._pins if not pin.cause.may_explain(failure.cause)]
        shrinker = Shrinker(
            failure,
            probe,
            _SHRINK_SECONDS,
            is_off_limits=lambda smaller: any(c.may_explain(smaller.cause) for c in unrelated),
        )
        implementation = probe.implementation
        hasty = implementation.waiting(implementation.supervision.timeout / 20)
        with hasty if failure.outcome is Outcome.TIMEOUT else nullcontext():
            return shrinker.shrink(self._is_familiar), shrinker

    def _is_familiar(self, failure: Failure) -> bool:
        return failure.cause in self.explanations or bool(self.excuse(failure.cause))

    def _record(self, failure: Failure, origin: Origin, flaky: bool = False) -> Finding:
        finding = failure.as_finding(origin, self.excuse(failure.cause), flaky)
        self.explanations.add(finding)
        return finding


def _is_steady(failure: Failure, probe: Probe) -> bool:
    return all(probe.recurs(failure) for _ in range(_RERUNS.get(failure.outcome, 1)))
