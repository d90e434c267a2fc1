"""Puts one family's cases to an implementation, and holds the answers to its requirements."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from msgspec.structs import replace

from llconform.adapters.implementation import Implementation
from llconform.cases.case import Case, Operation
from llconform.cases.declaration import Support
from llconform.cases.findings import Finding, Origin
from llconform.cases.outcomes import NoAnswer, Outcome
from llconform.cases.vocabularies import vocabulary
from llconform.engine.backoff import Asking
from llconform.engine.judge import Failure, NoFailure, judge
from llconform.engine.oracle import Oracle
from llconform.engine.probe import Probe
from llconform.engine.tally import Tally
from llconform.reports.model import FamilyResult, one_per_cause
from llconform.suites.requirement import Requirement
from llconform.triage.policy import Admission

BATCH = 64
#: How many times sooner an operation that is known to hang is given up on.
_HASTE = 10
_UNASKED = object()


def _is_loss(reply: object) -> bool:
    """A crash, a hang or a garbled reply, as opposed to an answer or a refusal."""
    return isinstance(reply, NoAnswer) and reply.outcome not in (Outcome.PASS, Outcome.UNSUPPORTED)


class FamilyRun:
    def __init__(
        self,
        requirements: Sequence[Requirement[Any, Any]],
        implementation: Implementation,
        oracle: Oracle,
        triage: Admission,
        *,
        is_reference: bool = False,
        is_weary: bool = False,
        jointly: bool = False,
        observe: Callable[[int, Sequence[str]], None] = lambda size, census: None,
    ) -> None:
        """`observe` is shown the size and census of each case that is answered.

        With `is_weary`, an operation rests after the first loss that no known failure excuses.
        With `jointly`, the suite's joint operation stands in for the others if it is declared.
        """
        self._is_weary = is_weary
        self._suite = requirements[0].suite
        self._implementation = implementation
        self._oracle = oracle
        self._triage = triage
        self._is_reference = is_reference
        self._observe = observe
        self._support = Support(self._suite, implementation.declaration)
        self._tallies = {
            each.id: Tally(each, Probe(implementation, each, oracle)) for each in requirements
        }
        self._askings = {each.operation: Asking(each.operation) for each in requirements}
        for each in requirements:
            self._askings[each.operation].tallies.append(self._tallies[each.id])
        self._joint = self._usable_joint() if jointly else None
        self._findings: dict[tuple[str, Origin], Finding] = {}
        self._hits: Counter[tuple[str, Origin, str]] = Counter()
        self._seen: set[bytes] = set()
        self._answered: list[bytes] = []
        self._total_size = 0
        self._census: Counter[str] = Counter()

    def feed(self, cases: Iterable[Case], origin: Origin) -> None:
        fresh = filter(self._is_wanted, cases)
        while batch := list(islice(fresh, BATCH)):
            done = self._ask_jointly(batch, origin)
            answered = set(map(id, batch[:done]))
            for asking in self._askings.values():
                self._ask(asking, batch[done:], origin, answered)
            for case in batch:
                if id(case) in answered:
                    size, census = case.size(), list(case.census())
                    self._answered.append(case.digest())
                    self._total_size += size
                    self._census.update(census)
                    self._observe(size, census)

    def charge(self, finding: Finding, requirement: str) -> None:
        """Count one case of `requirement` as having failed as `finding` did."""
        self._tallies[requirement].failed[finding.outcome] += 1
        self._findings.setdefault((finding.path, finding.origin), finding)
        self._hits[finding.path, finding.origin, requirement] += 1

    def result(self) -> FamilyResult:
        findings = (
            replace(self._findings[path, origin], requirements=(requirement,), hits=hits)
            for (path, origin, requirement), hits in self._hits.items()
        )
        return FamilyResult(
            suite=self._suite,
            requirements=[tally.result() for tally in self._tallies.values()],
            findings=one_per_cause(findings),
            digests=b"".join(self._answered),
            total_size=self._total_size,
            census=dict(self._census),
        )

    def _is_wanted(self, case: Case) -> bool:
        digest = case.digest()
        if digest in self._seen:
            return False
        self._seen.add(digest)
        return self._support.covers(case)

    def _usable_joint(self) -> Operation[Any, Any] | None:
        joint = vocabulary(self._suite).joint
        if not joint or joint.name not in self._implementation.declaration.operations:
            return None
        parts = {operation.part for operation in self._askings}
        return (
            joint if len(parts) > 1 and parts <= set(joint.answer_type.__struct_fields__) else None
        )

    def _ask_jointly(self, batch: list[Case], origin: Origin) -> int:
        """How many cases are done. From the first that gets no answer, operations go singly."""
        if not self._joint:
            return 0
        answers: list[object] = []
        for reply in self._implementation.ask(self._joint, batch):
            if isinstance(reply, NoAnswer):
                self._joint = None
                self._explain_loss(batch[len(answers)], reply, origin)
                break
            answers.append(reply)
        for asking in self._askings.values():
            part = asking.operation.part
            for case, answer in zip(batch, answers, strict=False):
                self._check(asking, case, getattr(answer, part), origin)
        return len(answers)

    def _explain_loss(self, case: Case, reply: NoAnswer, origin: Origin) -> None:
        """If no single operation is lost on the case, the joint one's loss counts by itself."""
        singly = (self._implementation.ask_one(operation, case) for operation in self._askings)
        if _is_loss(reply) and not any(map(_is_loss, singly)):
            self._count_missing(next(iter(self._askings.values())), case, reply, origin)

    def _ask(self, asking: Asking, batch: list[Case], origin: Origin, answered: set[int]) -> None:
        while batch:
            cases = []
            for case in batch:
                if asking.dares(case):
                    cases.append(case)
                    continue
                for tally in asking.concerned(case):
                    tally.passed_over += 1
            batch = []
            replies = self._implementation.ask(asking.operation, cases)
            for position, case in enumerate(cases):
                reply = self._next_reply(asking, replies)
                # In a comparison, `pass` stands for an answer that both sides gave.
                if not isinstance(reply, NoAnswer) or reply.outcome is Outcome.PASS:
                    self._check(asking, case, reply, origin)
                    answered.add(id(case))
                    continue
                if self._count_missing(asking, case, reply, origin):
                    answered.add(id(case))
                if reply.restarted:
                    batch = cases[position + 1 :]
                    break

    def _next_reply(self, asking: Asking, replies: Iterator[object]) -> object:
        """Once an operation's hang has failed the run, there is no need to sit out each one."""
        implementation = self._implementation
        if asking.operation.name not in implementation.hanging:
            return next(replies)
        with implementation.waiting(implementation.supervision.timeout / _HASTE):
            return next(replies)

    def _check(self, asking: Asking, case: Case, answer: object, origin: Origin) -> None:
        circular = self._is_reference and not self._oracle.has_recording(asking.operation, case)
        right = answer if circular else _UNASKED
        for effect in case.effects(answer):
            self._census[effect] += 1

        def expected() -> object:
            nonlocal right
            if right is _UNASKED:
                right = self._oracle.expected(asking.operation, case)
            return right

        for tally in asking.tallies:
            requirement = tally.requirement
            verdict = judge(requirement, case, answer, expected)
            if verdict is NoFailure.PASS:
                if circular and requirement.compares:
                    tally.circular += 1
                else:
                    tally.passed += 1
            elif isinstance(verdict, Failure):
                self.charge(self._triage.admit(verdict, origin, tally.probe), requirement.id)
            elif verdict is NoFailure.INCONCLUSIVE:
                tally.inconclusive += 1

    def _count_missing(self, asking: Asking, case: Case, reply: NoAnswer, origin: Origin) -> bool:
        """A missing answer fails every requirement that wanted it, but is shrunk only once.

        The result is False if it was no failure: the implementation declined, or may be slow.
        """
        if not (tallies := asking.concerned(case)):
            return False
        probe = min(tallies, key=lambda tally: tally.requirement.level).probe
        failure = judge(probe.requirement, case, reply, lambda: reply)
        if not isinstance(failure, Failure):
            timed_out = reply.outcome is Outcome.TIMEOUT
            asking.is_slow |= timed_out
            for tally in tallies:
                tally.decline("too slow for the largest cases" if timed_out else reply.detail)
            return False
        finding = self._triage.admit(failure, origin, probe)
        for tally in tallies:
            self.charge(finding, tally.requirement.id)
        if reply.restarted:
            asking.count_loss(reply.outcome, finding.cause.features)
            if self._is_weary and finding.outcome is not Outcome.KNOWN:
                asking.rest()
        if finding.outcome is Outcome.TIMEOUT and not finding.flaky:
            self._implementation.hanging.add(asking.operation.name)
        return True
