"""`select`, `phi` and `freeze`."""

from functools import partial

from llconform.reference.ir.execution.choices import Choice, any_bits, over_options
from llconform.reference.ir.execution.fast_math import under_flags
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.rules import Op, lanes, rule
from llconform.reference.ir.execution.values import (
    POISON,
    Datum,
    Scalar,
    Unknown,
    UnknownKind,
    computed_kind,
    filled,
    mapped,
    one_of,
    ones,
    scalars,
)
from llconform.reference.ir.model import Type


@rule("phi")
def phi(frame: Frame, op: Op, incoming: Datum) -> Datum:
    """The value for the edge that was taken, under any fast-math flags."""
    return mapped(op.type, incoming, partial(under_flags, op.flags)) if op.flags else incoming


@rule("select")
def select(frame: Frame, op: Op, condition: Datum, if_true: Datum, if_false: Datum) -> Datum:
    """One of two values. Poison in the other does not matter; in the condition it does."""
    if isinstance(condition, tuple):
        choices = lanes((condition, if_true, if_false))
        chosen: Datum = tuple(_choose(frame, op.type.scalar, *lane) for lane in choices)
    else:
        chosen = _choose(frame, op.type, condition, if_true, if_false)
    return phi(frame, op, chosen)


def _choose(frame: Frame, type: Type, condition: Scalar, if_true: Datum, if_false: Datum) -> Datum:
    if isinstance(condition, int):
        return if_true if condition else if_false
    if condition is POISON:
        return filled(type, lambda _: POISON, frame.layout.vscale)
    others, kind = scalars(if_false), computed_kind([condition])

    def either(type: Type, one: Scalar) -> Scalar:
        other, bits = next(others), frame.layout.size_in_bits(type)
        cover = one_of((one, other), bits, kind)
        return over_options(
            lambda c, a, b: POISON if c is POISON else a if c else b,
            (condition, one, other),
            cover,
            bits,
        )

    return mapped(type, if_true, either)


@rule("freeze")
def freeze(frame: Frame, op: Op, value: Datum) -> Datum:
    """The operand, with whatever is poison or `undef` in it fixed at some value."""

    def frozen(type: Type, scalar: Scalar) -> Scalar:
        if scalar is not POISON and not isinstance(scalar, Unknown):
            return scalar
        bits = frame.layout.size_in_bits(type)
        if scalar is POISON:
            return any_bits(0, ones(bits))
        if scalar.kind is UnknownKind.FIXED:
            return scalar
        if scalar.kind is UnknownKind.UNDEF:
            return any_bits(scalar.known, scalar.mask)
        known, mask = (
            (0, ones(bits)) if scalar.kind is UnknownKind.POISON else (scalar.known, scalar.mask)
        )
        if isinstance(scalar, Choice) and scalar.per_use:
            return Choice(known, mask, UnknownKind.FIXED, scalar.options, scalar.is_complete)
        return Unknown(known, mask, UnknownKind.FIXED)

    return mapped(op.type, value, frozen)
