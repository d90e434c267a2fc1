"""What an AMD GPU tells a work-item about itself. A run is one work-item, alone in its group."""

import struct
from typing import Final

from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.memory import Storage
from llconform.reference.ir.execution.rules import Op, rule
from llconform.reference.ir.execution.values import Datum, Pointer, space_of, unknown

_DISPATCH_PACKET_SIZE: Final = 64
_IMPLICIT_ARGUMENTS_SIZE: Final = 256


def _enter_dimension(axis: int, letter: str) -> None:
    @rule(f"llvm.amdgcn.workitem.id.{letter}", f"llvm.r600.read.tidig.{letter}")
    def work_item_id(frame: Frame, op: Op) -> Datum:
        """Its place in the work-group."""
        return frame.machine.program.work_item.id[axis]

    @rule(f"llvm.r600.read.local.size.{letter}")
    def group_size(frame: Frame, op: Op) -> Datum:
        """The extent of the work-group."""
        return frame.machine.program.work_item.group_size[axis]

    @rule(f"llvm.amdgcn.workgroup.id.{letter}", f"llvm.r600.read.tgid.{letter}")
    def group_id(frame: Frame, op: Op) -> Datum:
        """The place of its group in a grid of one group."""
        return 0


for _axis, _letter in enumerate("xyz"):
    _enter_dimension(_axis, _letter)


def _record(frame: Frame, op: Op, name: str, size: int, start: int, fields: bytes) -> Pointer:
    """A constant object that holds `fields` at `start`, and unknown bytes elsewhere."""
    objects = frame.machine.objects
    if name not in objects:
        record = frame.machine.allocate(name, size, 8, space_of(op.type), Storage.GLOBAL)
        record.never_null, record.writable, objects[name] = True, False, record
        record.initialize(0, [unknown(8) for _ in range(size)])
        record.initialize(start, fields)
    return Pointer(objects[name], 0)


@rule("llvm.amdgcn.dispatch.ptr")
def dispatch_ptr(frame: Frame, op: Op) -> Datum:
    """HSA's dispatch packet: from byte 4, the group's size, a reserved zero and the grid's size."""
    size = frame.machine.program.work_item.group_size
    fields = struct.pack("<4H3I", *size, 0, *size)
    return _record(frame, op, "the dispatch packet", _DISPATCH_PACKET_SIZE, 4, fields)


@rule("llvm.amdgcn.implicitarg.ptr")
def implicitarg_ptr(frame: Frame, op: Op) -> Datum:
    """The hidden arguments of code object 5: the count of groups, their size and the remainder."""
    fields = struct.pack("<3I6H", 1, 1, 1, *frame.machine.program.work_item.group_size, 0, 0, 0)
    return _record(frame, op, "the implicit arguments", _IMPLICIT_ARGUMENTS_SIZE, 0, fields)
