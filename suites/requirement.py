"""How a requirement is written: once, for pytest, `certify`, `replay` and the recorder alike."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, NamedTuple

import msgspec

from llconform.cases.case import EVERY_LLVM, AnswerT, Case, CaseT, Operation
from llconform.cases.declaration import Support
from llconform.cases.outcomes import Level
from llconform.cases.seeds import Seed
from llconform.strategies.choices import Choices


class Profile(StrEnum):
    QUICK = "quick"
    THOROUGH = "thorough"


@dataclass(frozen=True, eq=False)
class Family(Generic[CaseT]):
    """A source of cases, named `suite.name`, with one golden file.

    The requirements that share a family share its cases and the implementation's answers. Cases
    that the implementation's `Support` does not cover are dropped, so `generate` should avoid them.
    """

    name: str
    generate: Callable[[Choices, Support], CaseT]
    #: How many generated cases the golden file holds for each version of LLVM.
    golden: int = 50
    #: How many cases a quick run draws through Hypothesis, and then from the PRNG.
    #: A thorough run takes ten times as many.
    drawn: int = 20
    bulk: int = 200
    #: Chosen cases that the golden file holds as well.
    examples: Callable[[Support], Iterable[CaseT]] | None = None
    #: Every case of a small space, as far as the profile affords.
    exhaustive: Callable[[Support, Profile], Iterable[CaseT]] | None = None
    #: Its share of its suite's time in a campaign, before that adapts. Zero leaves it out, which
    #: suits a family whose cases are all parts of another family's.
    weight: float = 1.0
    #: Small valid cases among which every feature occurs, each in several contexts. A feature
    #: whose examples all fail is a gap: one finding, whichever case showed it.
    feature_examples: Callable[[Support], Sequence[CaseT]] | None = None
    #: Set if its random cases share their parts with other families'. It takes seed and index.
    nth: Callable[[Support, int, int], CaseT] | None = None
    #: For a report, what it had to leave out of a user's files.
    left_out: Callable[[Support], str] | None = None
    #: Makes a case by mutating these seeds, or None if it can use none of them. It stands in for
    #: `generate` when a run has seeds, and successive cases mostly get the same few.
    mutate: Callable[[Choices, Support, Sequence[Seed]], CaseT | None] | None = None
    #: The cases that a file of `--corpus` gives as it is.
    of_seed: Callable[[Support, Seed], Iterable[CaseT]] | None = None
    #: Set if one case bundles many, to save requests. If it fails, its parts are asked in its
    #: place, and theirs in turn. A case that cannot be split has none.
    parts: Callable[[CaseT], Sequence[CaseT]] | None = None


class Mismatch(AssertionError):
    """Raised by a check when the answer breaks its requirement.

    `at_fault` goes into the failure's signature. It names the operation, step or pass and the
    aspect of its answer (`and_assign.changed`, `loops.latches`), and nothing that varies from case
    to case. Two checks use the same name when one defect would fail both, and only then.

    `error` is the implementation's own message, where it rejected a valid case. `gap` is for a
    check that knows the cause without shrinking, such as a missing rule: these features alone,
    if any, then go into the signature.

    `blame` tells defects with one `at_fault` apart: the rewrite, the machine pass or the kind of
    difference. It may change as the case shrinks, and the shrunk case's goes into the signature.
    With `is_patternless`, the blame names the defect whatever else the case has.
    `witness` is a more specific case that shows the failure, such as with just one input.
    """

    def __init__(
        self,
        at_fault: str,
        message: str,
        expected: object = "",
        actual: object = "",
        *,
        error: str = "",
        gap: tuple[str, ...] | None = None,
        blame: str = "",
        is_patternless: bool = False,
        witness: Case | None = None,
    ):
        super().__init__(message)
        self.blame = blame
        self.is_patternless = is_patternless
        self.witness = witness
        self.error = error
        self.gap = gap
        self.at_fault = at_fault
        self.message = message
        self._expected = expected
        self._actual = actual

    @property
    def expected(self) -> str:
        return _as_text(self._expected)

    @property
    def actual(self) -> str:
        return _as_text(self._actual)


class Inconclusive(Exception):
    """Raised by a check that has nothing to say about this case: neither a pass nor a finding."""


class Declined(Exception):
    """Raised by a check when the answer leaves out an optional part, and so claims nothing."""


class Vacuous(Exception):
    """Raised by a check if the case turns out to ask nothing of it. The case does not count."""


class Abstained(Vacuous):
    """The answer claims or changes nothing. That is no evidence, but it does fix a failing case."""


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    try:
        return msgspec.json.format(msgspec.json.encode(value, order="sorted"), indent=0).decode()
    except TypeError:
        return repr(value)


def expect_equal(at_fault: str, what: str, *, actual: object, expected: object) -> None:
    if actual != expected:
        raise Mismatch(at_fault, f"wrong {what}", expected, actual)


@dataclass(frozen=True)
class Controls(Generic[CaseT, AnswerT]):
    """Rejecting an invalid case is evidence only if its valid neighbours are accepted."""

    #: A valid case has none. They should recur from case to case, as answers are remembered.
    neighbours: Callable[[CaseT], Sequence[CaseT]]
    is_accepted: Callable[[AnswerT], bool]


@dataclass(frozen=True, eq=False)
class Requirement(Generic[CaseT, AnswerT]):
    id: str
    statement: str
    level: Level
    operation: Operation[CaseT, AnswerT]
    family: Family[CaseT]
    #: Takes the case and the answer, and also the expected answer if `compares` is set.
    check: Callable[..., None]
    compares: bool = False
    #: The declarable features without which the requirement is `unsupported`.
    needs: frozenset[str] = frozenset()
    llvm_versions: range = EVERY_LLVM
    #: Set if only some of the family's cases bear on it. The others do not count for it at all.
    concerns: Callable[[CaseT], bool] | None = None
    controls: Controls[CaseT, AnswerT] | None = None
    #: A pass that the declaration must name, as it has no operation of its own.
    needs_pass: str = ""
    #: It tests the kit's own judge. A report on an implementation without one leaves it out.
    is_of_the_judge: bool = False
    #: Why it cannot be tested here, such as a tool to install. Empty if it can.
    unavailable: Callable[[Support], str] | None = None

    def bears_on(self, case: CaseT) -> bool:
        return self.concerns is None or self.concerns(case)

    @property
    def suite(self) -> str:
        return self.operation.suite


class Subjects(NamedTuple):
    """What a user has chosen to test, with `--passes`, `--triple` and `--cpu`."""

    passes: tuple[str, ...] = ()
    triples: tuple[str, ...] = ()
    cpus: tuple[str, ...] = ()


class Suite:
    """The requirements of one suite. `llconform.suites.NAME` holds one, as `suite`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.requirements: dict[str, Requirement[Any, Any]] = {}
        #: The fields of `Subjects` that bear on it, in the order that `for_subjects` takes them.
        self.subjects: tuple[str, ...] = ()
        #: What takes the requirements' place when a user chooses any of those. It is cached, and
        #: its ids are the same for any choice, or none, so that findings can be replayed.
        self.for_subjects: Callable[..., list[Requirement[Any, Any]]] | None = None

    def add(self, requirement: Requirement[Any, Any]) -> None:
        """For requirements that are made from a table. Others use the decorators."""
        if requirement.id in self.requirements or not requirement.id.startswith(f"{self.name}."):
            raise ValueError(f"{requirement.id} is taken, or does not belong to {self.name}")
        self.requirements[requirement.id] = requirement

    def requirement(
        self,
        id: str,
        level: Level,
        operation: Operation[CaseT, AnswerT],
        cases: Family[CaseT],
        *,
        needs: Iterable[str] = (),
        llvm_versions: range = EVERY_LLVM,
        concerns: Callable[[CaseT], bool] | None = None,
        controls: Controls[CaseT, AnswerT] | None = None,
    ) -> Callable[[Callable[..., None]], Callable[..., None]]:
        """Declare a requirement, whose statement is the first paragraph of the check's docstring.

        A check of `(case, answer)` judges the answer by a law or an independent model. A check of
        `(case, answer, expected)` compares it with LLVM's recorded answer to a golden case, and
        with the reference's answer to any other.
        """

        def declare(check: Callable[..., None]) -> Callable[..., None]:
            statement = " ".join((inspect.getdoc(check) or "").partition("\n\n")[0].split())
            compares = len(inspect.signature(check).parameters) == 3
            self.add(
                Requirement(
                    id,
                    statement,
                    level,
                    operation,
                    cases,
                    check,
                    compares,
                    frozenset(needs),
                    llvm_versions,
                    concerns,
                    controls,
                )
            )
            return check

        return declare
