"""What a run is given: arguments, and the environment that it runs in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Final, TypeAlias

from llconform.reference.ir.execution.values import Datum


class UndefValue(Enum):
    UNDEF = "undef"

    def __repr__(self) -> str:
        return "undef"


#: An argument, or a lane of one, whose bits are all `undef`.
UNDEF: Final = UndefValue.UNDEF


@dataclass(frozen=True, slots=True)
class Reference:
    """A pointer into an object that exists already.

    `to` is the index of a `Buffer` argument, `@name` for a global, or a key of the environment's
    `objects`.
    """

    to: int | str
    offset: int = 0


@dataclass(frozen=True, slots=True)
class Buffer:
    """An argument that points at the start of an object of its own, which holds `data`."""

    data: bytes
    align: int = 16
    #: Pointers that are stored over `data`, each with its offset.
    pointers: tuple[tuple[int, Reference], ...] = ()
    #: The offsets of the bytes that are poison, and of those that are `undef`.
    poison: tuple[int, ...] = ()
    undef: tuple[int, ...] = ()


Argument: TypeAlias = "Datum | Buffer | Reference | UndefValue | tuple[Argument, ...]"


@dataclass(frozen=True, slots=True)
class WorkItem:
    """Which thread of a GPU's work-group this is, in the dimensions x, y and z."""

    id: tuple[int, int, int] = (3, 1, 2)
    group_size: tuple[int, int, int] = (4, 2, 3)


@dataclass(frozen=True, slots=True)
class Environment:
    """All that a run depends on, other than its arguments."""

    #: Picks where buffers and globals lie, and what declared functions do. With 0, addresses stay
    #: symbolic, and a declared function only returns the number of such calls so far.
    seed: int = 0
    #: What global variables hold at the start, by name, in place of their initialisers.
    variables: Mapping[str, Buffer] = field(default_factory=dict)
    #: Objects that only a `Reference` leads to.
    objects: Mapping[str, Buffer] = field(default_factory=dict)
    #: Numbers for declared functions to return, among others.
    results: tuple[int, ...] = ()
    vscale: int = 1
    #: If set, the first declared function that may unwind does so; likewise, never returns.
    unwinds: bool = False
    halts: bool = False


DEFAULT_ENVIRONMENT: Final = Environment()
