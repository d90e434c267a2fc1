"""The findings so far, asked which of them could account for a failure."""

from collections.abc import Iterable

from llconform.cases.findings import Cause, Finding


class Explanations:
    def __init__(self, findings: Iterable[Finding] = ()) -> None:
        self._findings: dict[Cause, Finding] = {}
        for finding in findings:
            self.add(finding)

    def add(self, finding: Finding) -> None:
        if finding.cause not in self:
            self._findings[finding.cause] = finding

    def __contains__(self, cause: Cause) -> bool:
        """Whether it is the cause of a finding that fails every time."""
        return cause in self._findings and not self._findings[cause].flaky

    def likeliest(self, failure: Cause) -> Finding | None:
        """The most specific finding that a failure with this cause could shrink to."""
        candidates = [cause for cause in self._findings if cause.may_explain(failure)]
        if candidates:
            return self._findings[max(candidates, key=lambda cause: len(cause.features))]
        # Failures that come and go cannot be shrunk, so their features say nothing. But a known one
        # stands only for what has its features, or it would excuse every defect of its manner.
        flaky = (
            finding
            for cause, finding in self._findings.items()
            if finding.flaky and not finding.reason and cause.manner == failure.manner
        )
        return next(flaky, None)
