"""Intrinsics on whole vectors."""

from functools import reduce
from typing import Final

from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.opcodes.elements import Vector
from llconform.reference.ir.execution.rules import Op, rule, stand_in
from llconform.reference.ir.execution.values import POISON, Datum, scalars

#: The rule with which each reduction combines two lanes.
_REDUCTIONS: Final = {
    **{name: name for name in ("add", "mul", "and", "or", "xor", "fadd", "fmul")},
    **{name: f"llvm.{name}" for name in ("smax", "smin", "umax", "umin")},
    "fmax": "llvm.maxnum",
    "fmin": "llvm.minnum",
    "fmaximum": "llvm.maximum",
    "fminimum": "llvm.minimum",
}


def _enter_reduction(name: str, combiner: str) -> None:
    @rule(f"llvm.vector.reduce.{name}")
    def reduction(frame: Frame, op: Op, *operands: Datum) -> Datum:
        """The lanes combined in order, after the starting value if there is one."""
        combine = frame.machine.rules[combiner]
        step = stand_in(combiner, op.type, op.type, op.type, flags=op.flags)
        parts: list[Datum] = list(scalars(operands))
        return reduce(lambda total, lane: combine(frame, step, total, lane), parts)


for _name, _combiner in _REDUCTIONS.items():
    _enter_reduction(_name, _combiner)


@rule("llvm.vscale")
def vscale(frame: Frame, op: Op) -> Datum:
    """The multiple of its least length that every scalable vector has."""
    vscale = frame.layout.vscale
    return POISON if vscale >> op.type.primitive_bits else vscale


@rule("llvm.vector.reverse", "llvm.experimental.vector.reverse")
def reverse(frame: Frame, op: Op, vector: Vector) -> Datum:
    """The lanes in reverse order."""
    return vector[::-1]


@rule("llvm.stepvector", "llvm.experimental.stepvector")
def stepvector(frame: Frame, op: Op) -> Datum:
    """0, 1, 2 and so on."""
    lane = op.type.scalar.primitive_bits
    return tuple(
        number % (1 << lane) for number in range(frame.layout.size_in_bits(op.type) // lane)
    )
