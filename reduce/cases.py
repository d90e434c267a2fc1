"""The simpler cases to try in a failing one's place."""

from collections.abc import Iterator

from llconform.cases.case import CaseT


def reductions(case: CaseT) -> Iterator[CaseT]:
    return case.reductions()
