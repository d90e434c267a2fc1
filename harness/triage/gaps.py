"""Finds the keyword or feature that an implementation lacks altogether.

Such a gap fails cases of every shape, whose shrunk forms differ. So it is told from the family's
examples instead: a feature is a gap if none of its examples passes, and one fails because of it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from llconform.cases.case import Case
from llconform.cases.constructs import constructs
from llconform.cases.outcomes import Outcome
from llconform.engine.judge import Failure, NoFailure
from llconform.engine.probe import Probe

#: From a failure, and what it may not shrink to, its shrunk form.
Shrink = Callable[[Failure, Callable[[Failure], bool]], Failure]
_MOST_WITNESSES = 3


class Gaps:
    """Of one check of one operation. Each example is asked at most once."""

    def __init__(self, probe: Probe) -> None:
        assert probe.requirement.family.feature_examples
        self._probe = probe
        self._examples: dict[str, list[Case]] = defaultdict(list)
        for case in filter(probe.can_try, probe.requirement.family.feature_examples(probe.support)):
            for feature in constructs(case):
                self._examples[feature].append(case)
        self._verdicts: dict[bytes, Failure | NoFailure] = {}
        self._witnesses: dict[object, Failure | None] = {}

    def of(self, failure: Failure, shrink: Shrink) -> tuple[tuple[str, ...], Failure] | None:
        """A gap that the failing case has, and a small failure that shows it."""
        if failure.outcome not in (Outcome.WRONG, Outcome.CRASH):
            return None
        bare = self._probe.requirement.operation.example
        if self._probe.can_try(bare) and (always := self._like(failure, bare)):
            return (), always
        said = set(re.findall(r"[\w-]+", failure.mismatch.error))
        candidates = [each for each in constructs(failure.case) if self._never_passes(each)]
        # What the error names comes first, and then the widest, as `callbr` needs `asm`.
        candidates.sort(key=lambda each: (each not in said, -len(self._examples[each]), each))
        for feature in candidates:
            key = feature, failure.cause.symptom, failure.site
            if key not in self._witnesses:
                self._witnesses[key] = next(self._shown(feature, failure, shrink), None)
            if witness := self._witnesses[key]:
                return (feature,), witness
        return None

    def _verdict(self, case: Case) -> Failure | NoFailure:
        if case.digest() not in self._verdicts:
            self._verdicts[case.digest()] = self._probe.verdict(case)
        return self._verdicts[case.digest()]

    def _like(self, failure: Failure, case: Case) -> Failure | None:
        other = self._verdict(case)
        is_like = isinstance(other, Failure) and other.is_like(failure)
        return (
            other if isinstance(other, Failure) and is_like and other.site == failure.site else None
        )

    def _never_passes(self, feature: str) -> bool:
        examples = self._examples[feature]
        return bool(examples) and NoFailure.PASS not in map(self._verdict, examples)

    def _shown(self, feature: str, failure: Failure, shrink: Shrink) -> Iterator[Failure]:
        """Its examples that still have the feature once they are shrunk."""
        alike = filter(None, map(partial(self._like, failure), self._examples[feature]))
        for example in sorted(alike, key=self._other_suspects)[:_MOST_WITNESSES]:
            shrunk = shrink(example, partial(_is_exchanged, feature, example))
            if feature in constructs(shrunk.case):
                yield shrunk

    def _other_suspects(self, example: Failure) -> tuple[int, int]:
        return sum(map(self._never_passes, constructs(example.case))), len(example.case.encoded())


def _is_exchanged(feature: str, example: Failure, smaller: Failure) -> bool:
    """One unknown keyword may be replaced by a plainer one that is just as unknown."""
    features = constructs(smaller.case)
    return feature not in features and not features <= constructs(example.case)
