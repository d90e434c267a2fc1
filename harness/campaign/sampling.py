"""Triage that shrinks nothing, so that a search never waits: it keeps samples to shrink later."""

from collections.abc import Iterable

from msgspec.structs import replace

from llconform.cases.findings import Finding, Origin
from llconform.cases.outcomes import Outcome
from llconform.engine.judge import Failure
from llconform.engine.probe import Probe
from llconform.triage.explanations import Explanations


class Sampling:
    def __init__(self, suspects: Iterable[Finding]) -> None:
        self._suspects = Explanations(suspects)
        #: For each manner of failing that no suspect explains, the first failure.
        self._strangers: dict[object, Finding] = {}
        #: By the path of what they were put down to.
        self._smallest: dict[str, Failure] = {}

    def admit(self, failure: Failure, origin: Origin, probe: Probe) -> Finding:
        finding = self._suspects.likeliest(failure.cause) or self._stranger(failure)
        rival = self._smallest.setdefault(finding.path, failure)
        # Only the first hang is waited out in full.
        if failure.outcome is not Outcome.TIMEOUT and _rank(failure, finding) < _rank(
            rival, finding
        ):
            self._smallest[finding.path] = failure
        return finding

    def sorted_out(self, findings: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
        """From the findings of a search, the charged suspects and the samples."""
        strangers = {finding.path for finding in self._strangers.values()}
        charged, samples = [], []
        for finding in findings:
            sample = _unshrunk(self._smallest[finding.path])
            if finding.path in strangers:
                sample = replace(sample, hits=finding.hits, requirements=finding.requirements)
            else:
                charged.append(finding)
            samples.append(sample)
        return charged, samples

    def _stranger(self, failure: Failure) -> Finding:
        manner = failure.cause.manner
        if manner not in self._strangers:
            self._strangers[manner] = _unshrunk(failure)
        return self._strangers[manner]


def _rank(failure: Failure, finding: Finding) -> tuple[object, ...]:
    """A failure at `core` says more than one at `exact`, and a small one shrinks sooner.

    But small ones are the likeliest to be the known failure, so behind that the draw is even.
    """
    if finding.outcome is Outcome.KNOWN:
        return (failure.case.digest(),)
    return failure.requirement.level, failure.case.size()


def _unshrunk(failure: Failure) -> Finding:
    return replace(failure.as_finding(Origin.GENERATED), shrunk=False, hits=0)
