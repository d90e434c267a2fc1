"""What all floating-point rules share: fast-math flags, rounding, and NaN results."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

from llconform.reference.ir.execution import reals
from llconform.reference.ir.execution.choices import (
    Choice,
    any_of,
    over_options,
    possibilities,
    varies,
)
from llconform.reference.ir.execution.dependencies import REWRITING_FLAGS
from llconform.reference.ir.execution.reals import Real
from llconform.reference.ir.execution.rules import (
    RULES,
    LaneRule,
    Op,
    lanewise,
    result_width,
    strict,
)
from llconform.reference.ir.execution.values import (
    POISON,
    Bits,
    Scalar,
    Unknown,
    UnknownKind,
    computed_kind,
    known_and_mask,
    moved_kind,
    ones,
    partly_known,
    unknown,
)
from llconform.reference.ir.model import PPC_FP128, FloatType, Type
from llconform.reference.ir.model.attribute_table import FLOAT_CLASSES


def operand_format(op: Op) -> FloatType:
    return cast(FloatType, op.operands[0].type.scalar)


def result_format(op: Op) -> FloatType:
    return cast(FloatType, op.type.scalar)


def is_quiet_nan(type: FloatType, value: Bits) -> bool:
    """Whether it is one for certain, whatever its sign and payload."""
    if value is POISON or type is PPC_FP128:
        return False
    nan = reals.quiet_nan(type)
    return known_and_mask(value)[0] & nan == nan


def in_classes(type: FloatType, value: int | Unknown, classes: int) -> bool | None:
    """Whether `value` is in one of the `FLOAT_CLASSES`; None if that is not known."""
    if is_quiet_nan(type, value):
        return bool(classes & FLOAT_CLASSES["qnan"])
    if known_and_mask(value)[1].bit_count() > 1:
        return None
    answers = {
        bool(reals.float_class(type, bits) & classes) if reals.is_ordinary(type, bits) else None
        for bits in possibilities(value)
    }
    return answers.pop() if len(answers) == 1 else None


def excluding(type: FloatType, value: Bits, classes: int) -> Bits:
    """`value`, or poison if it is in one of the classes."""
    if value is POISON or not classes:
        return value
    found = in_classes(type, value, classes)
    if found is None:
        cover = Unknown(*known_and_mask(value), UnknownKind.POISON)
        if isinstance(value, int):
            return cover
        each = partial(excluding, type, classes=classes)
        return cast(Bits, over_options(each, [value], cover, type.bits))
    return POISON if found else value


def under_flags(
    flags: frozenset[str], type: Type, value: Scalar, *, is_operand: bool = False
) -> Scalar:
    """An operand or result: `nnan` and `ninf` make those poison, and `nsz` frees a zero's sign."""
    if not flags or not isinstance(type, FloatType):
        return value
    classes = FLOAT_CLASSES["nan"] * ("nnan" in flags) | FLOAT_CLASSES["inf"] * ("ninf" in flags)
    value = excluding(type, cast(Bits, value), classes)
    if "nsz" in flags and value is not POISON:
        (known, mask), sign = known_and_mask(value), _sign_bits(type)
        if not known & ~sign and isinstance(value, int):
            zeros = (value, value ^ reals.sign_bit(type))
            return any_of([_encodings(type, each) for each in zeros], type.bits)
        if not known and mask == sign and isinstance(value, Unknown) and varies(value):
            # A zero whose sign comes from `undef`. The flag may or may not settle that sign.
            return Unknown(0, sign, UnknownKind.VARYING)
        # `settles_sign` leaves a result's choice open, and the next instruction may flip it.
        is_listed = (
            isinstance(value, Choice)
            and not value.is_free
            and (value.is_complete or (is_operand and mask == sign))
        )
        if not known & ~sign and (is_listed or not mask & sign):
            cover = Unknown(0, mask | sign, computed_kind([value]))
            return over_options(partial(under_flags, flags, type), [value], cover, type.bits)
    return value


def _sign_bits(type: FloatType) -> int:
    """A `ppc_fp128` has two."""
    return reals.sign_bit(type) | 1 << (type.bits - 1)


def _encodings(type: FloatType, bits: int) -> Bits:
    """If the lesser double of a `ppc_fp128` is zero, it may have either sign."""
    if type is not PPC_FP128 or not reals.is_ordinary(type, bits):
        return bits
    return cast(Bits, any_of((bits, bits ^ 1 << (type.bits - 1)), type.bits))


def flagged(lane_rule: LaneRule) -> LaneRule:
    """Apply the instruction's fast-math flags to its operands and its result."""

    def apply(op: Op, *operands: Scalar) -> Scalar:
        if not op.flags:
            return lane_rule(op, *operands)
        seen = (
            under_flags(op.flags, operand.type.scalar, value, is_operand=True)
            for operand, value in zip(op.operands, operands, strict=False)
        )
        return under_flags(op.flags, op.type.scalar, lane_rule(op, *seen))

    return apply


def settles_sign(lane_rule: LaneRule, deciding: slice) -> LaneRule:
    """For a flagged rule whose result's sign is clear, or that of some operands.

    Up to LLVM 22, `nsz` is said to free the sign of any zero result. The wording of LLVM 23, which
    is meant to clarify that, leaves no choice if those operands agree. So no verdict rests on it.
    """

    def apply(op: Op, *operands: Scalar) -> Scalar:
        value = lane_rule(op, *operands)
        if "nsz" not in op.flags or not isinstance(value, Choice):
            return value
        type, sign = result_format(op), reals.sign_bit(result_format(op))
        sources = [known_and_mask(cast("int | Unknown", each)) for each in operands[deciding]]
        signs = {known & sign for known, _ in sources} or {0}
        is_open = any(mask & sign for _, mask in sources) or len(signs) > 1
        # A lone zero that gives the sign may itself be flipped.
        is_open |= len(sources) == 1 and not sources[0][0] & ~sign
        if is_open or type is PPC_FP128 or (value.known, value.mask) != (0, sign):
            return value
        return Choice(0, sign, value.kind, tuple(signs), is_complete=False)

    return apply


def numeric(known_rule: Callable[..., Scalar], *, can_poison: bool = False) -> LaneRule:
    """Like `strict`, for a rule that treats all quiet NaNs alike and needs IEEE encodings."""

    def on_known(op: Op, *operands: int) -> Scalar:
        for operand, bits in zip(op.operands, operands, strict=False):
            type = operand.type.scalar
            if isinstance(type, FloatType) and not reals.is_ordinary(type, bits):
                return unknown(result_width(op), UnknownKind.POISON)
        return known_rule(op, *operands)

    on_any = strict(on_known, can_poison=can_poison)

    def representative(type: Type, value: Bits) -> Bits:
        if isinstance(value, Unknown) and value.kind is not UnknownKind.POISON:  # noqa: SIM102
            if isinstance(type, FloatType) and is_quiet_nan(type, value):
                return reals.quiet_nan(type)
        return value

    def apply(op: Op, *operands: Bits) -> Scalar:
        types = (operand.type.scalar for operand in op.operands)
        return on_any(op, *map(representative, types, operands))

    return flagged(apply)


def result(op: Op, real: Real, operands: Sequence[int] = ()) -> Bits:
    """`real` in the format of the result. A NaN among the `operands` may come through."""
    type = result_format(op)
    value: Bits
    if not (isinstance(real, float) and math.isnan(real)):
        value = reals.rounded(type, real)
        if type is PPC_FP128:
            if reals.to_real(type, value) != real:
                return unknown(type.bits)
            value = _encodings(type, value)
    elif "nnan" in op.flags:
        value = POISON
    elif operands and operand_format(op) is not type:
        value = reals.some_nan(type, [_converted_nan(operand_format(op), type, operands[0])])
    else:
        value = reals.some_nan(type, operands)
    return value if REWRITING_FLAGS.isdisjoint(op.flags) else approximately(type, value)


def approximately(type: FloatType, value: Bits) -> Bits:
    """A result that may be `value`, and of which no more is known."""
    if value is POISON:
        return Choice(0, ones(type.bits), UnknownKind.POISON, (POISON,), is_complete=False)
    options = value.options if isinstance(value, Choice) else (value,)
    return Choice(0, ones(type.bits), UnknownKind.FIXED, options, is_complete=False)


def _converted_nan(old: FloatType, new: FloatType, bits: int) -> int:
    """The NaN with the same sign and the same high bits of the payload; quiet if those are 0."""
    old_bits, new_bits = reals.fraction_bits(old), reals.fraction_bits(new)
    payload = (bits & ones(old_bits)) << new_bits >> old_bits
    sign = bool(bits & reals.sign_bit(old)) * reals.sign_bit(new)
    return sign | (reals.infinity(new) | payload if payload else reals.quiet_nan(new))


def arithmetic(compute: Callable[..., Real | list[Real]], *, quiet_only: bool = False) -> LaneRule:
    """The rule for a function of the instruction and reals. A list offers several results.

    With `quiet_only`, nothing is known of the result if an operand is a signaling NaN.
    """

    def on_known(op: Op, *operands: int) -> Scalar:
        type = operand_format(op)
        signaling = any(reals.is_signaling(type, bits) for bits in operands)
        if signaling and quiet_only:
            return unknown(type.bits)
        exact = compute(op, *(reals.to_real(type, bits) for bits in operands))
        if isinstance(exact, list):
            return any_of([result(op, each, operands) for each in exact], result_width(op))
        return result(op, exact, operands)

    return numeric(on_known)


def real_rule(*names: str) -> Callable[[Callable[..., Real | list[Real]]], Callable[..., object]]:
    """Enter a function of the instruction and reals."""

    def enter(compute: Callable[..., Real | list[Real]]) -> Callable[..., object]:
        RULES.update(dict.fromkeys(names, lanewise(arithmetic(compute))))
        return compute

    return enter


def with_sign(type: FloatType, value: Bits, source: Bits, *, inverted: bool = False) -> Bits:
    """`value` with the sign bit of `source`. No other bit changes, even in a NaN."""
    if value is POISON or source is POISON:
        return POISON
    kind, sign = computed_kind((value, source)), 1 << (type.bits - 1)
    if type is PPC_FP128:
        if not (isinstance(value, int) and isinstance(source, int)):
            return unknown(type.bits, kind)
        flips = bool((value ^ source) & reals.sign_bit(type)) != inverted
        return _encodings(type, value ^ _sign_bits(type) * flips)
    (known, mask), (source_known, source_mask) = known_and_mask(value), known_and_mask(source)
    new_sign = (~source_known if inverted else source_known) & sign
    cover = partly_known(known & ~sign | new_sign, mask & ~sign | source_mask & sign, kind)
    if value is source:
        moved = partly_known(*known_and_mask(cover), moved_kind([value]))
        return cast(
            Bits,
            over_options(
                lambda a: with_sign(type, a, a, inverted=inverted), [value], moved, type.bits
            ),
        )
    each = partial(with_sign, type, inverted=inverted)
    return cast(Bits, over_options(each, (value, source), cover, type.bits))


def sign_rule(name: str, deciding: slice | None = None) -> Callable[[LaneRule], LaneRule]:
    """Enter a function of the instruction and scalars that only moves sign bits."""

    def enter(function: LaneRule) -> LaneRule:
        plain = flagged(function)
        RULES[name] = lanewise(plain if deciding is None else settles_sign(plain, deciding))
        return function

    return enter
