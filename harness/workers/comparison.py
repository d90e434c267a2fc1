"""One side of `--against`: only the answers that the other side does not share are judged."""

from collections.abc import Iterator, Sequence

from llconform.adapters.implementation import Implementation
from llconform.cases.case import AnswerT, CaseT, Operation
from llconform.cases.declaration import Support
from llconform.cases.outcomes import NoAnswer, Outcome

_AGREED = NoAnswer(Outcome.PASS, "both implementations gave this answer")
_ONE_SIDED = NoAnswer(Outcome.UNSUPPORTED, "the other implementation does not support the case")


class Compared(Implementation):
    """`ours`, but passing wherever `theirs` answers the same. A crash or a hang never passes."""

    def __init__(self, ours: Implementation, theirs: Implementation) -> None:
        super().__init__(ours.supervision)
        self.declaration = ours.declaration
        self._ours, self._theirs = ours, theirs
        #: The digests of the cases on which they did not agree, until the caller clears them.
        self.disputed: set[bytes] = set()

    def ask(
        self, operation: Operation[CaseT, AnswerT], cases: Sequence[CaseT]
    ) -> Iterator[AnswerT | NoAnswer]:
        support = Support(operation.suite, self._theirs.declaration)
        offered = operation.name in self._theirs.declaration.operations
        shared = [offered and support.covers(case) for case in cases]
        others = self._theirs.ask(operation, [c for c, s in zip(cases, shared, strict=True) if s])
        replies = self._ours.ask(operation, cases)
        for case, is_shared in zip(cases, shared, strict=True):
            with self._ours.waiting(self.timeout), self._theirs.waiting(self.timeout):
                reply, other = next(replies), next(others) if is_shared else _ONE_SIDED
            self.restarts = self._ours.restarts + self._theirs.restarts
            if isinstance(other, NoAnswer) and other.outcome is Outcome.UNSUPPORTED:
                yield reply if isinstance(reply, NoAnswer) else _ONE_SIDED
            elif other == reply and not isinstance(reply, NoAnswer):
                yield _AGREED
            else:
                self.disputed.add(case.digest())
                yield reply

    def close(self) -> None:
        self._ours.close()
        self._theirs.close()
