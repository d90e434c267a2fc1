"""Operations on the bits of one integer: BMI, TBM, SSE4a, and sums with a carry."""

from collections.abc import Callable
from typing import Final, cast

from llconform.reference.ir.execution.bit_strings import joined
from llconform.reference.ir.execution.intrinsics.x86.lanes import Lanes, computed, plain, x86
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.rules import stand_in
from llconform.reference.ir.execution.stops import Undecided
from llconform.reference.ir.execution.values import POISON, Bits, Datum, UnknownKind, ones, unknown
from llconform.reference.ir.model import I8, I64, Call


def _set_bits(mask: int) -> list[int]:
    return [at for at in range(mask.bit_length()) if mask >> at & 1]


def _field(value: int, control: int) -> int:
    return value >> (control & 0xFF) & ones(control >> 8 & 0xFF)


_OF_TWO_NUMBERS: Final[dict[str, Callable[[int, int], int]]] = {
    "bextr": _field,
    "bextri": _field,
    "bzhi": lambda value, count: value & ones(count & 0xFF),
    "pdep": lambda value, mask: sum((value >> n & 1) << at for n, at in enumerate(_set_bits(mask))),
    "pext": lambda value, mask: sum((value >> at & 1) << n for n, at in enumerate(_set_bits(mask))),
}


@x86(f"(?P<name>{'|'.join(_OF_TWO_NUMBERS)}).u?(?:32|64)")
def of_two_numbers(frame: Frame, op: Call, value: Bits, control: Bits, name: str) -> Datum:
    """A field, the low bits, or the bits spread over a mask or gathered from it."""
    return computed(op, _OF_TWO_NUMBERS[name], value, control)


@x86("(?P<name>addcarry|subborrow).(?:32|64)")
def with_carry(frame: Frame, op: Call, carry: Bits, a: Bits, b: Bits, name: str) -> Datum:
    """The carry out, and the sum or difference. Any carry in but zero counts as one."""
    type, sign = op.operands[1].type, 1 if name == "addcarry" else -1

    def exact(carry: int, a: int, b: int) -> int:
        return a + sign * (b + bool(carry))

    def carries(*known: int) -> int:
        return exact(*known) >> type.primitive_bits & 1

    return (
        plain(frame, "and", I8, computed(op, carries, carry, a, b), 1),
        computed(stand_in(name, type), exact, carry, a, b),
    )


def _low_half(frame: Frame, control: Bits, compute: Callable[[int, int], Bits]) -> Datum:
    """The result of SSE4a, from the mask of a field and where that starts.

    `control` has the length in its first byte, and the start in its second. AMD leaves the high
    half undefined, which `instcombine` takes for poison.
    """
    control = plain(frame, "and", I64, control, 0x3F3F)
    if control is POISON:
        return POISON, POISON
    if not isinstance(control, int):
        raise Undecided("the field of an SSE4a operation is not known")
    length, start = control & 0xFF or 64, control >> 8
    if start + length > 64:
        return unknown(64, UnknownKind.UNDEF), POISON
    return compute(ones(length) << start, start), POISON


@x86("extrqi?")
def extract_field(frame: Frame, op: Call, value: Lanes, *field: Lanes | Bits) -> Datum:
    """A field of the low half. Two immediates name it, or the first two bytes of a vector."""

    def extracted(mask: int, start: int) -> Bits:
        return plain(frame, "lshr", I64, plain(frame, "and", I64, value[0], mask), start)

    control = cast(Lanes, field[0] if len(field) == 1 else field)
    return _low_half(frame, joined(control[:2], 8), extracted)


@x86("insertqi?")
def insert_field(frame: Frame, op: Call, into: Lanes, value: Lanes, *field: Bits) -> Datum:
    """The low half with a field replaced. Two immediates name it, or the second's high half."""

    def inserted(mask: int, start: int) -> Bits:
        new = plain(frame, "and", I64, plain(frame, "shl", I64, value[0], start), mask)
        return plain(frame, "or", I64, plain(frame, "and", I64, into[0], mask ^ ones(64)), new)

    return _low_half(frame, joined(field, 8) if field else value[1], inserted)
