"""What a register holds at run time.

A *scalar* is one of these:

- an `int`: the bits of an integer (read as unsigned), of a float, or of a pointer to no object
- a `Pointer`: an object and an offset into it, since objects have no numeric addresses
- `POISON`
- an `Unknown`: any of several values, described by the bits that they share

A vector, array or struct is a tuple. An `Unknown` always covers every value that the program could
have there, so whatever is concluded from its known bits holds for all of them.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import TYPE_CHECKING, Final, TypeAlias, cast

from llconform.reference.ir.model import ArrayType, PointerType, StructType, Type, VectorType

if TYPE_CHECKING:
    from llconform.reference.ir.execution.attributes.effects import Binding
    from llconform.reference.ir.execution.memory import Allocation


class PoisonValue(Enum):
    POISON = "poison"

    def __repr__(self) -> str:
        return "poison"


POISON: Final = PoisonValue.POISON


class UnknownKind(IntEnum):
    """How indefinite an `Unknown` is, from the least to the most."""

    #: It is one value, the same at every use: a frozen poison, an address, the payload of a NaN.
    FIXED = 0
    #: Each unknown bit is `undef`: at every use it can be either 0 or 1.
    UNDEF = 1
    #: It comes from `undef`, and may or may not differ from use to use.
    VARYING = 2
    #: It may also be poison.
    POISON = 3


_KIND_NAMES: Final = ("unknown", "undef", "perhaps undef", "perhaps poison")


@dataclass(slots=True, eq=False)
class Unknown:
    """The bits in `mask` are not known, and are zero in `known`."""

    known: int
    mask: int
    kind: UnknownKind

    def __repr__(self) -> str:
        if not self.known and not self.mask & (self.mask + 1) and self.mask.bit_length() % 8 == 0:
            return _KIND_NAMES[self.kind]
        return self.with_bits()

    def with_bits(self) -> str:
        return f"{_KIND_NAMES[self.kind]} ({self.known:#x} outside the bits {self.mask:#x})"


@dataclass(slots=True)
class Pointer:
    """`offset` is signed, and may lie outside the object."""

    allocation: "Allocation"
    offset: int
    #: The arguments of calls that it is based on, where their attributes make that matter.
    origins: "tuple[Binding, ...]" = field(default=(), compare=False)

    def moved(self, distance: int) -> "Pointer":
        return Pointer(self.allocation, self.offset + distance, self.origins)

    @property
    def is_in_bounds(self) -> bool:
        """As for `inbounds`, the end of the object counts."""
        return 0 <= self.offset <= self.allocation.size

    def __repr__(self) -> str:
        return f"{self.allocation.name}{self.offset:+}"


#: What an integer or a float can be.
Bits: TypeAlias = int | PoisonValue | Unknown
Scalar: TypeAlias = Bits | Pointer
Datum: TypeAlias = "Scalar | tuple[Datum, ...]"


def ones(bits: int) -> int:
    return (1 << bits) - 1


def space_of(type: Type) -> int:
    """The address space of a pointer, or of a vector of them."""
    return cast(PointerType, type.scalar).address_space


def partly_known(known: int, mask: int, kind: UnknownKind) -> int | Unknown:
    """An `int` if that leaves nothing open."""
    return Unknown(known & ~mask, mask, kind) if mask or kind is UnknownKind.POISON else known


def unknown(bits: int, kind: UnknownKind = UnknownKind.FIXED) -> Unknown:
    return Unknown(0, ones(bits), kind)


def is_undef(value: Scalar, bits: int) -> bool:
    """Whether each of its bits is `undef`."""
    is_kind = isinstance(value, Unknown) and value.kind is UnknownKind.UNDEF
    return is_kind and cast(Unknown, value).mask == ones(bits)


def known_and_mask(value: int | Unknown) -> tuple[int, int]:
    return (value, 0) if isinstance(value, int) else (value.known, value.mask)


def moved_kind(sources: Iterable[Scalar]) -> UnknownKind:
    """The kind of a value whose every bit is one bit of `sources`, used once."""
    kinds = {source.kind for source in sources if isinstance(source, Unknown)}
    if kinds == {UnknownKind.FIXED, UnknownKind.UNDEF}:
        return UnknownKind.VARYING
    return max(kinds, default=UnknownKind.FIXED)


def computed_kind(sources: Iterable[Scalar]) -> UnknownKind:
    """The kind of a value that is computed from `sources` in any other way."""
    kind = moved_kind(sources)
    return UnknownKind.VARYING if kind is UnknownKind.UNDEF else kind


def one_of(
    candidates: Iterable[Scalar], bits: int, kind: UnknownKind = UnknownKind.FIXED
) -> Scalar:
    """A scalar that covers all the candidates. The last argument is the kind of the choice."""
    first, *others = candidates = list(candidates)
    if first is POISON or kind is not UnknownKind.POISON:  # noqa: SIM102
        if all(other == first for other in others):
            return first
    kind = UnknownKind.POISON if POISON in candidates else max(kind, computed_kind(candidates))
    ever_one = ever_zero = 0
    for candidate in candidates:
        if isinstance(candidate, Pointer):
            return unknown(bits, kind)
        if candidate is not POISON:
            known, mask = known_and_mask(candidate)
            ever_one |= known | mask
            ever_zero |= ~known
    return partly_known(ever_one, ever_one & ever_zero, kind)


def filled(type: Type, scalar: Callable[[Type], Scalar], vscale: int = 1) -> Datum:
    """A value of `type`, made of what `scalar` gives for the type of each scalar in it."""
    if isinstance(type, StructType):
        return tuple(filled(element, scalar, vscale) for element in type.elements)
    if isinstance(type, (ArrayType, VectorType)):
        count = type.count * (vscale if isinstance(type, VectorType) and type.scalable else 1)
        return tuple(filled(type.element, scalar, vscale) for _ in range(count))
    return scalar(type)


def mapped(type: Type, value: Datum, change: Callable[[Type, Scalar], Scalar]) -> Datum:
    """`value` with `change` applied to each scalar in it."""
    if not isinstance(value, tuple):
        return change(type, value)
    types = type.subtypes if isinstance(type, StructType) else type.subtypes * len(value)
    return tuple(mapped(each, part, change) for each, part in zip(types, value, strict=True))


def scalars(value: Datum) -> Iterator[Scalar]:
    if isinstance(value, tuple):
        for part in value:
            yield from scalars(part)
    else:
        yield value
