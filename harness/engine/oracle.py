"""The expected answer to a case: LLVM's recorded one if there is one, else the reference's."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import msgspec

from llconform.adapters.in_process import call
from llconform.adapters.reference import WholeReference
from llconform.cases.case import AnswerT, Case, CaseT, Operation
from llconform.cases.outcomes import NoAnswer, Outcome
from llconform.cases.stored import reading
from llconform.corpus.golden_files import Entry, GoldenFile, Recorded
from llconform.suites.requirement import Requirement


@cache
def _handlers(suite: str) -> dict[str, Callable[[Any], Any]]:
    return WholeReference([suite]).handlers()


def reference_answer(operation: Operation[CaseT, AnswerT], case: CaseT) -> AnswerT | NoAnswer:
    if handler := _handlers(operation.suite).get(operation.name):
        return call(handler, case)
    return NoAnswer(Outcome.UNSUPPORTED, f"the reference has no {operation.name}")


class Oracle:
    """Answers by the reference alone."""

    def expected(self, operation: Operation[CaseT, AnswerT], case: CaseT) -> AnswerT | NoAnswer:
        return reference_answer(operation, case)

    def has_recording(self, operation: Operation[Any, Any], case: Case) -> bool:
        """Whether the expected answer is LLVM's, rather than the reference's."""
        return False


class GoldenOracle(Oracle):
    """Answers from the golden file of one requirement's family, as one version of LLVM did."""

    def __init__(self, requirement: Requirement[Any, Any], llvm_version: int) -> None:
        self._file = GoldenFile.of(requirement.family.name)
        self._case_type = requirement.operation.case_type
        self._llvm_version = llvm_version

    @cached_property
    def _entries(self) -> dict[bytes, tuple[Case, Entry]]:
        with reading(self._file.path):
            decode = msgspec.json.Decoder(self._case_type).decode
            cases = [(decode(entry.case), entry) for entry in self._file.entries]
        return {case.digest(): (case, entry) for case, entry in cases}

    def golden_cases(self) -> list[Case]:
        return [case for case, _ in self._entries.values()]

    def expected(self, operation: Operation[CaseT, AnswerT], case: CaseT) -> AnswerT | NoAnswer:
        if not (recorded := self._recorded(operation, case)):
            return super().expected(operation, case)
        with reading(self._file.path):
            return msgspec.json.decode(recorded.answer, type=operation.answer_type)

    def has_recording(self, operation: Operation[Any, Any], case: Case) -> bool:
        return self._recorded(operation, case) is not None

    def _recorded(self, operation: Operation[Any, Any], case: Case) -> Recorded | None:
        found = self._entries.get(case.digest())
        recorded = found[1].nearest(operation.name, self._llvm_version) if found else None
        return recorded if recorded and not recorded.deviates else None
