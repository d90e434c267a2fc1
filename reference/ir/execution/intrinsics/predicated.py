"""`llvm.vp.*`: operations on the lanes that a mask enables, below an explicit length."""

from itertools import compress
from typing import Final, cast

from llconform.reference.ir.execution.intrinsics.masked import (
    consecutive,
    enabled,
    gathered,
    scattered,
)
from llconform.reference.ir.execution.intrinsics.vectors import REDUCTIONS, combined_in_order
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.opcodes.elements import Vector
from llconform.reference.ir.execution.rules import require_known, rule, stand_in
from llconform.reference.ir.execution.stops import UndefinedBehaviour
from llconform.reference.ir.execution.values import POISON, Datum, Scalar
from llconform.reference.ir.model import Call

_OPCODES: Final = """
    add sub mul sdiv udiv srem urem shl lshr ashr and or xor fadd fsub fmul fdiv frem fneg trunc
    zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr
"""
_INTRINSICS: Final = """
    smax smin umax umin abs ctpop ctlz cttz bswap bitreverse fshl fshr sadd.sat uadd.sat ssub.sat
    usub.sat fabs sqrt fma fmuladd copysign minnum maxnum minimum maximum floor ceil
"""


def _active(mask: Vector, length: Scalar) -> list[bool]:
    count = require_known(length, "an explicit vector length")
    if count > len(mask):
        raise UndefinedBehaviour("an explicit vector length is greater than the vector's")
    return enabled(mask[:count]) + [False] * (len(mask) - count)


def _enter_lanewise(name: str, meaning: str) -> None:
    @rule(f"llvm.vp.{name}")
    def lanewise(frame: Frame, op: Call, *arguments: Datum) -> Datum:
        """The plain operation in the active lanes, and poison in the others."""
        *operands, mask, length = arguments
        types = (each.type.scalar for each in op.operands[: len(operands)])
        step, apply = (
            stand_in(name, op.type.scalar, *types, flags=op.flags),
            frame.machine.rules[meaning],
        )
        return tuple(
            apply(
                frame, step, *(each[lane] if isinstance(each, tuple) else each for each in operands)
            )
            if is_active
            else POISON
            for lane, is_active in enumerate(_active(cast(Vector, mask), cast(Scalar, length)))
        )


def _enter_reduction(name: str, combiner: str) -> None:
    @rule(f"llvm.vp.reduce.{name}")
    def reduction(
        frame: Frame, op: Call, start: Scalar, vector: Vector, mask: Vector, length: Scalar
    ) -> Datum:
        """The starting value combined with the active lanes."""
        lanes = compress(vector, _active(mask, length))
        return combined_in_order(frame, op, combiner, [start, *lanes])


for _name in _OPCODES.split():
    _enter_lanewise(_name, _name)
for _name in _INTRINSICS.split():
    _enter_lanewise(_name, f"llvm.{_name}")
for _name, _combiner in REDUCTIONS.items():
    _enter_reduction(_name, _combiner)


@rule("llvm.vp.merge")
def merge(
    frame: Frame, op: Call, mask: Vector, if_true: Vector, if_false: Vector, length: Scalar
) -> Datum:
    """A `select` below the length, and the second operand from there on."""
    count = require_known(length, "an explicit vector length")
    condition = (*mask[:count], *(0 for _ in mask[count:]))
    return frame.machine.rules["select"](frame, op, condition, if_true, if_false)


@rule("llvm.vp.select")
def select(
    frame: Frame, op: Call, mask: Vector, if_true: Vector, if_false: Vector, length: Scalar
) -> Datum:
    """A `select` below the length, and poison from there on."""
    count = require_known(length, "an explicit vector length")
    condition = (*mask[:count], *(POISON for _ in mask[count:]))
    return frame.machine.rules["select"](frame, op, condition, if_true, if_false)


@rule("llvm.vp.load", "llvm.vp.gather")
def load(frame: Frame, op: Call, where: Scalar | Vector, mask: Vector, length: Scalar) -> Datum:
    """The active lanes from memory, and poison in the others."""
    active = _active(mask, length)
    pointers = (
        where if isinstance(where, tuple) else consecutive(frame, op.type.scalar, where, active, 1)
    )
    return gathered(frame, op, pointers, active, (POISON,) * len(mask))


@rule("llvm.vp.store", "llvm.vp.scatter")
def store(
    frame: Frame, op: Call, values: Vector, where: Scalar | Vector, mask: Vector, length: Scalar
) -> Datum:
    """Store the active lanes."""
    active, element = _active(mask, length), op.operands[0].type.scalar
    pointers = where if isinstance(where, tuple) else consecutive(frame, element, where, active, 1)
    return scattered(frame, op, pointers, active, values)
