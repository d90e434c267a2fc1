"""Cases, and the operations that ask something about them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

import msgspec

from llconform.reference.ir.model.versions import LATEST_VERSION, OLDEST_VERSION

NEWEST_LLVM = LATEST_VERSION
OLDEST_LLVM = OLDEST_VERSION
EVERY_LLVM = range(1, 1000)
DIGEST_SIZE = 8

_EFFECT_MARK = " => "


def effect_name(subject: str, effect: str) -> str:
    """A name in a census, for what an answer showed: that `gvn` has `changed` its input."""
    return f"{subject}{_EFFECT_MARK}{effect}"


def parted_census(census: Mapping[str, int]) -> tuple[dict[str, int], dict[str, dict[str, int]]]:
    """What was generated; and by subject, how often each effect was seen."""
    generated: dict[str, int] = {}
    effects: dict[str, dict[str, int]] = {}
    for name, count in census.items():
        subject, is_effect, effect = name.rpartition(_EFFECT_MARK)
        (effects.setdefault(subject, {}) if is_effect else generated)[effect] = count
    return generated, effects


class Case(msgspec.Struct, frozen=True, dict=True):
    """Plain data for an implementation to answer. Its JSON form is what adapters receive.

    Subclasses say what the harness needs to know to count, group and show them, and may
    use `functools.cached_property` for what several requirements derive from one case.
    """

    def size(self) -> int:
        """The suite's measure of this case: blocks, steps or instructions."""
        raise NotImplementedError

    def show(self) -> str:
        """The case as a person would like to read it."""
        raise NotImplementedError

    def features(self) -> frozenset[str]:
        """What is notable here, such as `dead-block`, `aliased` or the steps that are used.

        A failure's signature holds the features of its shrunk case. They must be fine enough to
        tell two defects apart, and coarse enough that one defect keeps one signature. Those that
        the suite's `Vocabulary` lists also decide whether an implementation gets the case.
        """
        raise NotImplementedError

    def pattern(self) -> frozenset[str]:
        """The features in classes so coarse that the variants of one defect share them.

        They stand in for the features in the signature of a failure that has a blame.
        """
        return self.features()

    def conditions(self) -> frozenset[str]:
        """What a known failure may require beside features, such as a CPU. They name no defect."""
        return frozenset()

    def census(self) -> Iterable[str]:
        """What reports count to show what was generated: shapes, opcodes and so on."""
        return self.features()

    def effects(self, answer: object) -> Iterable[str]:
        """What reports count of its answers, each made by `effect_name`."""
        return ()

    def subject(self) -> str | None:
        """What a crash or a hang is put down to, if not the operation."""
        return None

    def extents(self) -> Mapping[str, int]:
        """How far this case goes along each of the suite's limits."""
        return {}

    def is_demanding(self) -> bool:
        """So large that a correct but slow implementation may time out, and not fail by it."""
        return False

    def llvm_versions(self) -> range:
        """The major versions of LLVM for which this case is meant."""
        return EVERY_LLVM

    def ir(self) -> str | None:
        """The case as a module that `opt` reads, if it is one."""
        return None

    def attachments(self) -> Mapping[str, str]:
        """Further files for a finding's folder, by name, such as `case.mir`."""
        return {}

    def drawing(self) -> Mapping[str, Sequence[str]] | None:
        """The successors of each block, entry first, if the case has a CFG worth drawing."""
        return None

    def digest(self) -> bytes:
        return self._serialised[1]

    def encoded(self) -> bytes:
        """Its JSON form, made once however many operations are asked of it."""
        return self._serialised[0]

    @cached_property
    def _serialised(self) -> tuple[bytes, bytes]:
        encoded = msgspec.json.encode(self)
        return encoded, hashlib.blake2b(encoded, digest_size=DIGEST_SIZE).digest()


CaseT = TypeVar("CaseT", bound=Case)
AnswerT = TypeVar("AnswerT")


@dataclass(frozen=True, eq=False)
class Operation(Generic[CaseT, AnswerT]):
    """One kind of question. Its name starts with its suite's name and a dot."""

    name: str
    summary: str
    case_type: type[CaseT]
    answer_type: type[AnswerT]
    #: Small and ordinary, and valid in every version: it smoke-tests adapters.
    example: CaseT

    @cached_property
    def suite(self) -> str:
        return self.name.partition(".")[0]

    @cached_property
    def part(self) -> str:
        """The name without its suite."""
        return self.name.partition(".")[2]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What an implementation can declare about one suite. Each name maps to its meaning."""

    suite: str
    summary: str
    operations: Sequence[Operation[Any, Any]]
    #: The features of cases that an implementation may go without.
    features: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, str] = field(default_factory=dict)
    #: Asks several operations in one request, which is faster. Its answer has a field for each,
    #: named after the operation. No requirement uses it, and an implementation need not offer it.
    joint: Operation[Any, Any] | None = None

    @property
    def every_operation(self) -> list[Operation[Any, Any]]:
        return [*self.operations, *filter(None, [self.joint])]
