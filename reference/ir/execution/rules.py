"""The table of rules, and the steps that most of them share.

A rule is entered under its opcode, or under its intrinsic's name without the type suffixes. Most
are written for known scalars alone. `lanewise` extends such a rule to vectors, and `strict` to
operands that are poison or unknown.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product, repeat
from typing import Any, Final, TypeAlias, TypeVar

from llconform.reference.ir.execution.choices import over_options, possibilities, varies
from llconform.reference.ir.execution.machine import Frame, Rule
from llconform.reference.ir.execution.stops import Undecided, UndefinedBehaviour
from llconform.reference.ir.execution.values import (
    POISON,
    Bits,
    Datum,
    Pointer,
    Scalar,
    Unknown,
    UnknownKind,
    computed_kind,
    known_and_mask,
    one_of,
    scalars,
    unknown,
)
from llconform.reference.ir.model import (
    NO_FLAGS,
    ConstantExpr,
    Instruction,
    Poison,
    StructType,
    Type,
    VectorType,
)

#: What is being executed.
Op: TypeAlias = Instruction | ConstantExpr
#: Takes the `Op` and one lane of each operand.
LaneRule: TypeAlias = Callable[..., Scalar]
#: The same for operands of which some are `Unknown`. None means that it has nothing to offer.
Estimate: TypeAlias = Callable[..., Bits | None]

RuleT = TypeVar("RuleT", bound=Rule)

RULES: Final[dict[str, Rule]] = {}
_MOST_BITS_TO_TRY: Final = 4


def rule(*names: str) -> Callable[[RuleT], RuleT]:
    """Enter a function of the frame, the instruction and whole operands."""

    def enter(function: RuleT) -> RuleT:
        RULES.update(dict.fromkeys(names, function))
        return function

    return enter


def scalar_rule(
    name: str, estimate: Estimate | None = None, *, can_poison: bool = False
) -> Callable[[RuleT], RuleT]:
    """Enter a function of the instruction and known scalars.

    `can_poison` says that it may give poison even without flags.
    """

    def enter(function: RuleT) -> RuleT:
        general = lanewise(strict(function, estimate, can_poison=can_poison))

        def apply(frame: Frame, op: Op, *operands: Datum) -> Datum:
            for operand in operands:
                if operand.__class__ is not int:
                    return general(frame, op, *operands)
            return function(op, *operands)

        RULES[name] = apply
        return function

    return enter


def stand_in(name: str, result: Type, *operands: Type, flags: frozenset[str] = NO_FLAGS) -> Op:
    """An instruction of these types, for a rule that is defined in terms of another."""
    return Instruction(name, result, [Poison(type) for type in operands], flags=flags)


def width(op: Op) -> int:
    """The bits in a lane of the first operand."""
    return op.operands[0].type.scalar.primitive_bits


def result_width(op: Op) -> int:
    """The bits in a lane of the result, or of its first field."""
    type = op.type.elements[0] if isinstance(op.type, StructType) else op.type
    return type.scalar.primitive_bits


def lanes(operands: Sequence[Datum]) -> Iterator[tuple[Scalar, ...]]:
    """The operands lane by lane. At least one is a vector, and a scalar counts for every lane."""
    columns = (each if isinstance(each, tuple) else repeat(each) for each in operands)
    return zip(*columns, strict=False)


def across(op: Op, lane_rule: Callable[..., Scalar], *operands: Datum) -> Datum:
    """Apply a function of scalars to each lane of the result of `op`."""
    if isinstance(op.type, VectorType):
        return tuple(lane_rule(*lane) for lane in lanes(operands))
    return lane_rule(*operands)


def lanewise(lane_rule: LaneRule) -> Rule:
    def apply(frame: Frame, op: Op, *operands: Datum) -> Datum:
        if isinstance(operands[0], tuple):
            return tuple([lane_rule(op, *lane) for lane in lanes(operands)])
        return lane_rule(op, *operands)

    return apply


def strict(
    known_rule: Rule, estimate: Estimate | None = None, *, can_poison: bool = False
) -> LaneRule:
    """Poison in gives poison out, and an unknown operand a result that covers all it could be."""

    def apply(op: Op, *operands: Bits) -> Scalar:
        for operand in operands:
            if operand.__class__ is not int:
                return POISON if POISON in operands else approximate(op, *operands)
        return known_rule(op, *operands)  # type: ignore[return-value]

    def approximate(op: Op, *operands: Any) -> Scalar:
        bits, kind = result_width(op), computed_kind(operands)
        cover: Scalar | None = estimate(op, *operands) if estimate and not op.flags else None
        if cover is None:
            cover = unknown(bits, UnknownKind.POISON if can_poison or op.flags else kind)
            if sum(known_and_mask(each)[1].bit_count() for each in operands) <= _MOST_BITS_TO_TRY:
                results = [apply(op, *known) for known in product(*map(possibilities, operands))]
                cover = one_of(results, bits, kind)
        return over_options(partial(apply, op), operands, cover, bits)

    return apply


def require_defined(value: Datum, what: str) -> None:
    """Undefined behaviour if any part of `value` is poison or `undef`."""
    if isinstance(value, (int, Pointer)):
        return
    parts = [part for part in scalars(value) if not isinstance(part, (int, Pointer))]
    if POISON in parts or any(map(varies, parts)):
        raise UndefinedBehaviour(f"{what} is {'poison' if POISON in parts else 'undef'}")
    if any(isinstance(part, Unknown) and part.kind is not UnknownKind.FIXED for part in parts):
        raise Undecided(f"{what} may be undef or poison")


def require_known(value: Scalar, what: str) -> int:
    """A number that the run cannot go on without."""
    if value is POISON:
        raise UndefinedBehaviour(f"{what} is poison")
    if not isinstance(value, int):
        raise Undecided(f"{what} is not known")
    return value
