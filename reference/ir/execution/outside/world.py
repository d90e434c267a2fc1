"""What declared functions do, in one environment.

A world is a table of responses that is filled on demand. A source runs first, so each response
keeps to the source's attributes. Its target then meets the same responses, and any attribute
that the target has wrongly gained is broken by them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeAlias

from llconform.reference.ir.execution.behaviour import ExternalCall
from llconform.reference.ir.execution.inputs import DEFAULT_ENVIRONMENT, Environment
from llconform.reference.ir.execution.values import PoisonValue


@dataclass(frozen=True, slots=True)
class Passed:
    """An argument of the call."""

    index: int


@dataclass(frozen=True, slots=True)
class Fresh:
    """A pointer to an object that the run has not met."""

    name: str
    data: bytes
    align: int
    #: Nothing else points to it.
    is_unique: bool


Result: TypeAlias = "int | PoisonValue | Passed | Fresh | tuple[Result, ...]"
#: An argument, an object by its name, or an argument that an earlier call has captured.
Handle: TypeAlias = Passed | str | tuple[int, int]


class Outcome(Enum):
    RETURN = auto()
    UNWIND = auto()
    HALT = auto()


@dataclass(frozen=True, slots=True)
class Response:
    outcome: Outcome = Outcome.RETURN
    result: Result = ()
    #: Bytes to store, each at an offset from a handle.
    writes: tuple[tuple[Handle, int, bytes], ...] = ()
    #: The name of the type of what is thrown.
    exception: str = ""


@dataclass(frozen=True, slots=True)
class Query:
    """A call that changes no hidden state, and so gets the same response when it is repeated."""

    number: int
    call: ExternalCall
    #: How many calls had changed the hidden state, if this one reads that.
    epoch: int | None
    response: Response


@dataclass(eq=False, slots=True)
class World:
    environment: Environment = DEFAULT_ENVIRONMENT
    #: The strictest alignment that either side gives to each global.
    alignments: Mapping[str, int] = field(default_factory=dict)
    #: By how many calls came before, and the callee.
    responses: dict[tuple[int, str], Response] = field(default_factory=dict)
    queries: dict[str, list[Query]] = field(default_factory=dict)
    query_count: int = 0
    #: Whether the source has run.
    is_settled: bool = False

    def passive(self) -> "World":
        """One in which declared functions only return."""
        return World(Environment(vscale=self.environment.vscale), self.alignments)
