"""What can be observed of a run: its result, memory, external calls and volatile accesses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, TypeAlias

from llconform.reference.ir.execution.memory import Allocation, Byte
from llconform.reference.ir.execution.stops import Exhausted, Stop
from llconform.reference.ir.execution.values import Datum, Pointer, scalars
from llconform.reference.ir.model import VOID, Type

if TYPE_CHECKING:
    from llconform.reference.ir.execution.runs import Runs

#: The bytes of objects by name: `@name` for a global, `argument N` for a buffer.
Snapshot: TypeAlias = Mapping[str, Sequence[Byte]]
#: The objects that an observer can reach, with their bytes.
View: TypeAlias = Mapping[Allocation, Sequence[Byte]]


def _by_name(view: View) -> Snapshot:
    return {each.name: data for each, data in view.items() if each.shared and each.writable}


class Ending(StrEnum):
    RETURNED = "returned"
    UNWOUND = "unwound"
    #: It trapped, a call never returned, or it loops for ever.
    HALTED = "halted"
    UNDEFINED = "undefined"
    UNDECIDED = "undecided"


@dataclass(frozen=True, slots=True)
class ExternalCall:
    callee: str
    arguments: tuple[Datum, ...]
    #: What the callee may read.
    view: View = field(default_factory=dict)
    #: Objects in the view that `noalias` keeps from it, and those left out for other attributes.
    shielded: frozenset[Allocation] = frozenset()
    unreadable: frozenset[Allocation] = frozenset()
    #: What attributes say that the callee does not do, such as `nofree`.
    claims: frozenset[str] = frozenset()
    #: The pointer arguments that it does not capture, by index.
    uncaptured: frozenset[int] = frozenset()
    #: Passes know the callee, and may drop the call or make another in its place.
    is_library: bool = False
    #: What a pass may come to claim, though nothing claims it yet.
    implied: frozenset[str] = frozenset()

    @property
    def memory(self) -> Snapshot:
        return _by_name(self.view)


@dataclass(frozen=True, slots=True)
class VolatileAccess:
    place: Pointer
    size: int
    #: None for a load.
    stored: Sequence[Byte] | None
    #: It is part of a `memset`, `memcpy` or `memmove`, which may be split in any way.
    is_transfer: bool

    def __str__(self) -> str:
        return (
            f"a {'load' if self.stored is None else 'store'} of {self.size} bytes at {self.place}"
        )


@dataclass(slots=True)
class Trace:
    """One path through a program. Only one that returned has a result."""

    ending: Ending = Ending.RETURNED
    #: Why it did not return, and the kind of that reason.
    reason: str = ""
    stop: type[Stop] | None = None
    #: The calls to declared functions whose order can be observed.
    calls: list[ExternalCall] = field(default_factory=list)
    #: The other such calls that might be undefined, as the world has numbered them.
    queries: dict[int, str] = field(default_factory=dict)
    volatile: list[VolatileAccess] = field(default_factory=list)
    #: The empty tuple for `void`.
    result: Datum = ()
    result_type: Type = VOID
    #: What the caller can reach after a return or an unwinding.
    view: View = field(default_factory=dict)

    #: How many instructions were executed and bytes transferred, and how deep calls were nested.
    work: int = 0
    depth: int = 0
    #: Why a pass may be right to change it anyway: it is undefined by some reading, for one.
    disputed: str = ""
    #: A function of the C library that the module defines, and that the run called.
    redefined: str = ""
    #: The first function of the C library whose effect is not modelled, and the calls before it.
    unmodelled: tuple[str, int] | None = None
    #: The fast-math flags under which arithmetic was done that a pass may rewrite.
    rewrites: frozenset[str] = frozenset()

    @property
    def memory(self) -> Snapshot:
        return _by_name(self.view)

    def observations(self) -> Iterator[object]:
        """The scalars in its result and in the arguments of its calls."""
        yield from scalars(self.result)
        for call in self.calls:
            yield from scalars(call.arguments)


@dataclass(frozen=True, slots=True)
class Behaviour:
    """All that a function can do on one input.

    There are several `traces` if it branches on an unknown value. Every execution follows one of
    them, but some may be impossible.
    """

    traces: tuple[Trace, ...]
    #: Runs it again, for the executions that can certainly happen. None if this is one of those.
    runs: "Runs | None" = field(default=None, compare=False, repr=False)
    #: Of one of those executions, the option that it took at each choice.
    picks: tuple[int, ...] = field(default=(), compare=False, repr=False)

    @property
    def is_undefined(self) -> bool:
        """Whether some execution certainly has undefined behaviour."""
        if all(trace.ending is Ending.UNDEFINED for trace in self.traces):
            return True
        may_be = any(
            trace.ending in (Ending.UNDEFINED, Ending.UNDECIDED) and trace.stop is not Exhausted
            for trace in self.traces
        )
        if not may_be or self.runs is None:
            return False
        return any(witness.is_undefined for witness in self.runs.few.behaviours)

    @property
    def returned(self) -> Trace | None:
        """Its trace, if it has only one and that returns."""
        only = len(self.traces) == 1 and self.traces[0].ending is Ending.RETURNED
        return self.traces[0] if only else None
