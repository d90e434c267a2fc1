"""What the rules for x86 share: their names, and steps on lanes."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Final, TypeAlias, TypeVar, cast

from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.on_demand import family
from llconform.reference.ir.execution.rules import Op, RuleT, result_width, stand_in, strict
from llconform.reference.ir.execution.values import Bits, Datum, ones
from llconform.reference.ir.model import I1, Call, IntType, Type

Lanes: TypeAlias = tuple[Bits, ...]
_Lane = TypeVar("_Lane")

#: Without `.128`, a name of SSSE3 is that of the form for MMX.
_EXTENSION: Final = r"(?:(?:sse(?:[23]|4[12a])?|ssse3(?=\S*.128)|avx(?:2|512)?|bmi|tbm).)?"
#: Most instructions on wider vectors treat each block of so many bits by itself.
BLOCK_BITS: Final = 128

_stand_in: Final = lru_cache(maxsize=256)(stand_in)


def x86(pattern: str) -> Callable[[RuleT], RuleT]:
    """Enter a rule for an operation, in any extension and at any size of vector."""

    def enter(function: RuleT) -> RuleT:
        @family(f"x86.{_EXTENSION}(?:{pattern})(?:.128|.256|.512)?")
        def apply(frame: Frame, op: Call, *operands: Datum, **parts: str) -> Datum:
            if op.flags:
                frame.machine.dispute("an intrinsic of x86 has fast-math flags")
            return function(frame, op, *operands, **parts)

        return function

    return enter


def plain(frame: Frame, name: str, type: Type, *operands: Bits, to: Type | None = None) -> Bits:
    """What an opcode or a target-independent intrinsic makes of scalars of one type."""
    like = _stand_in(name, to or type, *[type] * len(operands))
    return cast(Bits, frame.machine.rules[name](frame, like, *operands))


def computed(op: Op, compute: Callable[..., int], *operands: Bits) -> Bits:
    """A lane of the result of `op`: the low bits of a function of numbers."""
    every = ones(result_width(op))
    return cast(Bits, strict(lambda _, *known: compute(*known) & every)(op, *operands))


def bit(frame: Frame, value: Bits, bits: int, position: int) -> Bits:
    """One of the bits of a lane, as an `i1`."""
    if isinstance(value, int):
        return value >> position & 1
    type = IntType(bits)
    return plain(frame, "trunc", type, plain(frame, "lshr", type, value, position), to=I1)


def signs(frame: Frame, vector: Lanes, type: Type) -> Lanes:
    """The top bit of each lane."""
    bits = type.scalar.primitive_bits
    return tuple(bit(frame, lane, bits, bits - 1) for lane in vector)


def groups(lanes: Sequence[_Lane], size: int) -> list[Sequence[_Lane]]:
    return [lanes[start : start + size] for start in range(0, len(lanes), size)]


def by_blocks(a: Lanes, b: Lanes, bits: int) -> list[Bits]:
    """The lanes of both, a block from each in turn."""
    blocks = zip(groups(a, BLOCK_BITS // bits), groups(b, BLOCK_BITS // bits), strict=True)
    return [lane for pair in blocks for block in pair for lane in block]
