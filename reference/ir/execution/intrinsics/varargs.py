"""Variable arguments. What a `va_list` holds is up to the target, so its bytes stay unknown."""

from typing import Final

from llconform.reference.ir.execution import access
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.memory import Allocation
from llconform.reference.ir.execution.rules import rule
from llconform.reference.ir.execution.stops import NotProvided, Undecided
from llconform.reference.ir.execution.values import (
    Datum,
    Pointer,
    Scalar,
    UnknownKind,
    ones,
    unknown,
)
from llconform.reference.ir.model import VOID, FloatType, Instruction, IntType

_LARGEST_LIST: Final = 32


def _key(frame: Frame, op: Instruction, pointer: Scalar) -> tuple[Allocation, int]:
    place = frame.access(op.operands[0].type, pointer, 1)
    return place.allocation, place.offset


def _start(frame: Frame, op: Instruction, pointer: Scalar) -> tuple[Allocation, int]:
    place = frame.access(op.operands[0].type, pointer, 1)
    size = min(place.allocation.size - place.offset, _LARGEST_LIST)
    access.store(frame, op, place, [unknown(8, UnknownKind.POISON) for _ in range(size)])
    return place.allocation, place.offset


@rule("llvm.va_start")
def va_start(frame: Frame, op: Instruction, pointer: Scalar) -> Datum:
    """The list stands at the first argument that the function does not name."""
    frame.machine.argument_lists[_start(frame, op, pointer)] = frame.extra
    return ()


@rule("llvm.va_copy")
def va_copy(frame: Frame, op: Instruction, to: Scalar, source: Scalar) -> Datum:
    """The first list stands where the second does."""
    lists = frame.machine.argument_lists
    rest = lists.get(_key(frame, op, source), ())
    lists[_start(frame, op, to)] = rest
    return ()


@rule("llvm.va_end")
def va_end(frame: Frame, op: Instruction, pointer: Scalar) -> Datum:
    """The list is no longer used."""
    if isinstance(pointer, Pointer):
        frame.machine.argument_lists.pop((pointer.allocation, pointer.offset), None)
    return ()


@rule("va_arg")
def va_arg(frame: Frame, op: Instruction, pointer: Scalar) -> Datum:
    """The next argument of the list."""
    lists, key = frame.machine.argument_lists, _key(frame, op, pointer)
    rest = lists.get(key)
    if rest is not None and not rest:
        raise NotProvided("va_arg reads more arguments than were passed")
    if rest is None:
        raise Undecided("va_arg reads from no known list")
    (type, value), lists[key] = rest[0], rest[1:]
    if type is VOID and isinstance(value, int) and isinstance(op.type, (IntType, FloatType)):
        return value & ones(op.type.bits)
    if type.erased is not op.type.erased:
        raise Undecided("va_arg reads an argument with another type")
    return value
