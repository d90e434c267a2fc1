"""Landing pads. Every exception is one that a declared function has thrown."""

from typing import Final
from zlib import crc32

from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.outside.calls import fresh_object
from llconform.reference.ir.execution.outside.world import Fresh
from llconform.reference.ir.execution.rules import rule
from llconform.reference.ir.execution.stops import Undecided
from llconform.reference.ir.execution.values import Datum, Pointer, Scalar, filled, ones, space_of
from llconform.reference.ir.model import Call, LandingPad, PointerType, Type

_EXCEPTION: Final = Fresh("the exception", bytes(64), 16, is_unique=False)


def _selector(type_name: str) -> int:
    return crc32(type_name.encode(errors="replace")) % (1 << 30) + 1


@rule("landingpad")
def landingpad(frame: Frame, op: LandingPad, *clauses: Datum) -> Datum:
    """The exception in flight, and a selector that tells its type."""
    thrown = frame.machine.exception
    assert thrown is not None

    def part(type: Type) -> Scalar:
        if isinstance(type, PointerType):
            return fresh_object(frame.machine, _EXCEPTION, space_of(type))
        return _selector(thrown) & ones(frame.layout.size_in_bits(type))

    return filled(op.type, part)


@rule("llvm.eh.typeid.for")
def typeid(frame: Frame, op: Call, type_info: Scalar) -> Datum:
    """The selector for exceptions of a type."""
    if isinstance(type_info, Pointer):
        return _selector(type_info.allocation.name.removeprefix("@"))
    if type_info != 0:
        raise Undecided("llvm.eh.typeid.for is given no global")
    return _selector("")
