"""Whether an implementation reads a file as the reference does: `check --against`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Final, Self

from llconform.adapters.implementation import Implementation
from llconform.adapters.launch import launch
from llconform.cases import text, verify
from llconform.cases.case import Operation
from llconform.cases.declaration import Support
from llconform.cases.errors import CannotTest
from llconform.cases.outcomes import FAILURES, NoAnswer, Outcome
from llconform.reference.ir.checking import Acceptance, Checked
from llconform.reference.ir.reader.errors import SYNTAX
from llconform.suites.reprinting import check_reprint
from llconform.suites.requirement import Inconclusive, Mismatch

_OPERATIONS: Final[tuple[Operation[Any, Any], ...]] = (text.REPRINT, text.PARSE, verify.MODULE)
_WORST_FIRST: Final = (*FAILURES, Outcome.ADAPTER_ERROR, Outcome.PASS, Outcome.UNSUPPORTED)


@dataclass(frozen=True)
class Opinion:
    outcome: Outcome
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.outcome}: {self.detail}" if self.detail else self.outcome


class SecondReader:
    def __init__(self, implementation: Implementation) -> None:
        self._implementation = implementation
        declaration = implementation.declaration
        self.llvm_version = declaration.llvm_version
        self._operations = [each for each in _OPERATIONS if each.name in declaration.operations]
        if not self._operations:
            names = ", ".join(each.name for each in _OPERATIONS)
            raise CannotTest(f"{declaration.name} reads no IR text: it has none of {names}")

    @classmethod
    @contextmanager
    def launch(cls, spec: str) -> Iterator[Self]:
        with launch(spec, ["text", "verify"]) as implementation:
            yield cls(implementation)

    def opinion(self, source: bytes, checked: Checked, version: int) -> Opinion:
        """The worst that any of its operations does with the file."""
        if checked.verdict is Acceptance.UNSUPPORTED:
            return Opinion(Outcome.UNSUPPORTED, "the reference cannot judge the file")
        try:
            decoded = source.decode()
        except UnicodeDecodeError:
            return Opinion(Outcome.UNSUPPORTED, "adapters are given only UTF-8")
        opinions = [self._ask(each, decoded, checked, version) for each in self._operations]
        return min(opinions, key=lambda opinion: _WORST_FIRST.index(opinion.outcome))

    def _ask(
        self, operation: Operation[Any, Any], source: str, checked: Checked, version: int
    ) -> Opinion:
        case = operation.case_type(text=source, llvm_version=version)
        if not Support(operation.suite, self._implementation.declaration).covers(case):
            return Opinion(Outcome.UNSUPPORTED, "the file is beyond what it declares")
        answer = self._implementation.ask_one(operation, case)
        if isinstance(answer, NoAnswer):
            return Opinion(answer.outcome, f"{operation.name}: {answer.detail}")
        accepted = _accepts(answer)
        if checked.verdict is Acceptance.INVALID:
            if not accepted:
                return Opinion(Outcome.PASS)
            if operation is verify.MODULE or checked.rule == SYNTAX:
                return Opinion(Outcome.WRONG, f"{operation.name} accepts it")
            return Opinion(Outcome.UNSUPPORTED, "only a verifier has to find this fault")
        if not accepted:
            return Opinion(Outcome.WRONG, f"{operation.name} rejects it: {answer.error or ''}")
        if operation is text.REPRINT:
            return _judge_reprint(source, answer.text, version)
        return Opinion(Outcome.PASS)


def _accepts(answer: text.Reprinted | text.Parsed | verify.Verdict) -> bool:
    if isinstance(answer, text.Reprinted):
        return answer.text is not None
    return answer.accepted if isinstance(answer, text.Parsed) else answer.valid


def _judge_reprint(source: str, printed: str, version: int) -> Opinion:
    try:
        return Opinion(Outcome.PASS, check_reprint(source, printed, version))
    except Mismatch as mismatch:
        return Opinion(Outcome.WRONG, mismatch.message)
    except Inconclusive as why:
        return Opinion(Outcome.UNSUPPORTED, str(why))
