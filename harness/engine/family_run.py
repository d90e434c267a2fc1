"""Puts one family's cases to an implementation, and holds the answers to its requirements."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from llconform.adapters.implementation import Implementation
from llconform.cases.case import Case, Operation
from llconform.cases.declaration import Support
from llconform.cases.findings import Finding, Origin
from llconform.cases.outcomes import NoAnswer, Outcome
from llconform.cases.vocabularies import vocabulary
from llconform.engine.backoff import Backoff
from llconform.engine.judge import Failure, NoFailure, judge
from llconform.engine.oracle import Oracle
from llconform.engine.probe import Probe
from llconform.engine.results import FamilyResult, Hits, Sampling
from llconform.engine.sources import CaseSource
from llconform.engine.tally import Tally
from llconform.suites.requirement import Requirement
from llconform.triage.policy import Admission

BATCH = 64
#: How many times sooner an operation that is known to hang is given up on.
_HASTE = 10
_UNASKED = object()
_PASS = NoFailure.PASS


def _is_breakdown(reply: object) -> bool:
    """A crash, a hang or a garbled reply, as opposed to an answer or a refusal."""
    return isinstance(reply, NoAnswer) and reply.outcome not in (Outcome.PASS, Outcome.UNSUPPORTED)


class _Question:
    """One operation, and the requirements that look at its answers."""

    def __init__(self, probes: list[tuple[Probe, Tally]], backoff: Backoff) -> None:
        self.probes, self.backoff = probes, backoff
        self.requirements = [probe.requirement for probe, _ in probes]
        self.ids = [each.id for each in self.requirements]
        self.tallies = [tally for _, tally in probes]
        self.operation = self.requirements[0].operation
        self.has_controls = any(each.controls for each in self.requirements)

    def concerned(self, case: Case) -> list[tuple[Probe, Tally]]:
        return [each for each in self.probes if each[0].requirement.bears_on(case)]


class FamilyRun:
    def __init__(
        self,
        requirements: Sequence[Requirement[Any, Any]],
        implementation: Implementation,
        oracle: Oracle,
        triage: Admission,
        *,
        is_reference: bool = False,
        is_sparing: bool = False,
        jointly: bool = False,
        observe: Callable[[int, Sequence[str]], None] = lambda size, census: None,
    ) -> None:
        """`observe` is shown the size and census of each case that is answered.

        `is_sparing` is for an implementation that has had many restarts: see `Backoff`.
        With `jointly`, the suite's joint operation stands in for the others if it is declared.
        """
        self._suite = requirements[0].suite
        self._parts = requirements[0].family.parts or (lambda case: ())
        #: The bundle whose parts are being asked, and how many failures there have been.
        self._bundle: Case | None = None
        self._failures = 0
        self._implementation = implementation
        self._oracle = oracle
        self._triage = triage
        self._is_reference = is_reference
        self._observe = observe
        self._support = Support(self._suite, implementation.declaration)
        self._tallies = {each.id: Tally() for each in requirements}
        probes: dict[Operation[Any, Any], list[tuple[Probe, Tally]]] = {}
        for each in requirements:
            probe = Probe(implementation, each, oracle)
            probes.setdefault(each.operation, []).append((probe, self._tallies[each.id]))
        self._questions = {key: _Question(it, Backoff(is_sparing)) for key, it in probes.items()}
        self._joint = self._usable_joint() if jointly else None
        self._hits, self._sampling = Hits(), Sampling()
        self._origin, self._is_random = Origin.REPLAYED, False
        #: A bundle fails a requirement once, however many of its parts do.
        self._noted: set[tuple[bytes, str]] = set()
        self._seen: set[bytes] = set()
        self._answered: dict[bytes, None] = {}
        self._total_size = 0
        self._census: Counter[str] = Counter()

    def feed(self, source: CaseSource) -> None:
        cases, origin, is_random, is_measured = source
        if is_random and not self._is_random:
            for question in self._questions.values():
                question.backoff.start_afresh()
        self._origin, self._is_random = origin, is_random
        covered = filter(self._support.covers, cases)
        while batch := list(islice(covered, BATCH)):
            fresh = list(filter(self._is_fresh, batch))
            done = self._ask_jointly(fresh)
            for question in self._questions.values():
                unbiased = self._ask(question, fresh[done:], batch)
                if is_measured:
                    self._sampling.count(unbiased, question.ids, is_random)
            for case in fresh:
                if case.digest() in self._answered:
                    size, census = case.size(), list(case.census())
                    self._total_size += size
                    self._census.update(census)
                    self._observe(size, census)
                    self._triage.budget.count_searched(self._suite, size)

    def charge(self, finding: Finding, requirement: str, case: Case) -> None:
        """Count one case of `requirement` as having failed as `finding` did."""
        self._tallies[requirement].cases += 1
        self._hits.count(finding, requirement, case)

    def result(self) -> FamilyResult:
        return FamilyResult(
            suite=self._suite,
            tallies=self._tallies,
            findings=self._hits.findings(),
            observations=self._sampling.observations(),
            digests=b"".join(self._answered),
            total_size=self._total_size,
            census=dict(self._census),
        )

    def _is_fresh(self, case: Case) -> bool:
        before = len(self._seen)
        self._seen.add(case.digest())
        return len(self._seen) > before

    def _usable_joint(self) -> Operation[Any, Any] | None:
        joint = vocabulary(self._suite).joint
        if not joint or joint.name not in self._implementation.declaration.operations:
            return None
        parts = {operation.part for operation in self._questions}
        return (
            joint if len(parts) > 1 and parts <= set(joint.answer_type.__struct_fields__) else None
        )

    def _ask_jointly(self, cases: list[Case]) -> int:
        """How many cases are done. From the first that gets no answer, operations go singly."""
        if not self._joint:
            return 0
        answers: list[object] = []
        for reply in self._implementation.ask(self._joint, cases):
            if isinstance(reply, NoAnswer):
                self._joint = None
                self._explain_joint_failure(cases[len(answers)], reply)
                break
            answers.append(reply)
        for question in self._questions.values():
            part = question.operation.part
            for case, answer in zip(cases, answers, strict=False):
                self._check(question, case, getattr(answer, part))
        return len(answers)

    def _explain_joint_failure(self, case: Case, reply: NoAnswer) -> None:
        """If no single operation breaks down on the case, the joint one counts by itself."""
        ask = self._implementation.ask_one
        if _is_breakdown(reply) and not any(_is_breakdown(ask(op, case)) for op in self._questions):
            self._count_missing(next(iter(self._questions.values())), case, reply)

    def _ask(self, question: _Question, pending: list[Case], batch: list[Case]) -> list[Case]:
        """The result is the part of the whole batch that came before any case was skipped."""
        backoff = question.backoff
        unbiased = [] if backoff.is_skipping else batch
        while pending:
            cases = []
            for case in pending:
                if backoff.should_ask(case):
                    cases.append(case)
                    continue
                if parts := self._parts(case):
                    self._ask_parts(question, case, parts)
                    continue
                for _, tally in question.concerned(case):
                    tally.skipped += 1
            pending = []
            replies = self._implementation.ask(question.operation, cases)
            for position, case in enumerate(cases):
                reply = self._next_reply(question, replies)
                # In a comparison, `pass` stands for an answer that both sides gave.
                if not isinstance(reply, NoAnswer) or reply.outcome is Outcome.PASS:
                    self._check(question, case, reply)
                    continue
                self._count_missing(question, case, reply)
                if backoff.is_skipping and unbiased is batch:
                    unbiased = batch[: batch.index(case) + 1]
                if reply.restarted:
                    pending = cases[position + 1 :]
                    break
        return unbiased

    def _ask_parts(self, question: _Question, bundle: Case, parts: Sequence[Case]) -> bool:
        """Whether any of them failed, and so accounts for the bundle's failure."""
        outer, before = self._bundle, self._failures
        self._bundle, self._answered[bundle.digest()] = outer or bundle, None
        try:
            self._ask(question, list(parts), list(parts))
        finally:
            self._bundle = outer
        return self._failures > before

    def _fails_in_a_part(self, question: _Question, case: Case) -> bool:
        return bool(parts := self._parts(case)) and self._ask_parts(question, case, parts)

    def _next_reply(self, question: _Question, replies: Iterator[object]) -> object:
        """Once an operation's hang has failed the run, there is no need to sit out each one."""
        implementation = self._implementation
        if question.operation.name not in implementation.hanging:
            return next(replies)
        with implementation.waiting(implementation.supervision.timeout / _HASTE):
            return next(replies)

    def _check(self, question: _Question, case: Case, answer: object) -> None:
        self._answered[(self._bundle or case).digest()] = None
        circular = self._is_reference and not self._oracle.has_recording(question.operation, case)
        right = answer if circular else _UNASKED
        for effect in () if self._bundle else case.effects(answer):
            self._census[effect] += 1

        def expected() -> object:
            nonlocal right
            if right is _UNASKED:
                right = self._oracle.expected(question.operation, case)
            return right

        verdicts = [judge(each, case, answer, expected) for each in question.requirements]
        if not (circular or question.has_controls) and verdicts.count(_PASS) == len(verdicts):
            for tally in question.tallies:
                tally.cases += 1
            return
        has_failed = Failure in map(type, verdicts)
        if has_failed and self._fails_in_a_part(question, case):
            return
        for (probe, tally), verdict in zip(question.probes, verdicts, strict=True):
            requirement = probe.requirement
            if verdict is NoFailure.PASS:
                if circular and requirement.compares:
                    tally.circular += 1
                elif requirement.controls and not probe.accepts_neighbours(case):
                    tally.blocked += 1
                    tally.blocked_at_random += self._is_random
                else:
                    tally.cases += 1
            elif isinstance(verdict, Failure):
                self._fail(case, verdict, probe, [requirement])
            elif verdict is NoFailure.UNSUPPORTED:
                tally.decline("its answers leave out the optional part that this is about")
            elif verdict is NoFailure.INCONCLUSIVE:
                tally.blocked += has_failed
                tally.inconclusive += not has_failed

    def _count_missing(self, question: _Question, case: Case, reply: NoAnswer) -> None:
        """A missing answer fails every requirement that wanted it, but is shrunk only once."""
        if not (concerned := question.concerned(case)):
            return
        probe, _ = min(concerned, key=lambda each: each[0].requirement.level)
        failure = judge(probe.requirement, case, reply, lambda: reply)
        if not isinstance(failure, Failure):
            for _, tally in concerned:
                tally.decline(reply.detail)
            return
        self._answered[(self._bundle or case).digest()] = None
        if self._fails_in_a_part(question, case):
            return
        finding = self._fail(case, failure, probe, [each.requirement for each, _ in concerned])
        if finding and reply.restarted:
            question.backoff.count_restart(finding)
        if finding and finding.outcome is Outcome.TIMEOUT:
            self._implementation.hanging.add(question.operation.name)

    def _fail(
        self, case: Case, failure: Failure, probe: Probe, requirements: list[Requirement[Any, Any]]
    ) -> Finding | None:
        finding = self._triage.admit(failure, self._origin, probe, self._is_random)
        self._failures += finding is not None
        asked = self._bundle or case
        for each in requirements:
            if finding:
                self.charge(finding, each.id, case)
                if (noted := (asked.digest(), each.id)) not in self._noted:
                    self._noted.add(noted)
                    self._sampling.note_failure(asked, each.id, failure.cause)
            else:
                self._tallies[each.id].skipped += 1
        return finding
