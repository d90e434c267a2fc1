"""The vector shifts of x86, which `instcombine` turns into plain ones."""

from itertools import product

from llconform.reference.ir.execution.bit_strings import joined
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.rules import rule, stand_in, width
from llconform.reference.ir.execution.stops import Undecided
from llconform.reference.ir.execution.values import POISON, Bits, Datum, Scalar
from llconform.reference.ir.model import Call


def _shifted(frame: Frame, op: Call, opcode: str, lane: Scalar, amount: Bits) -> Datum:
    """Unlike the instruction, a shift by the width or more is defined."""
    type, bits = op.type.scalar, width(op)
    if amount is POISON or lane is POISON:
        return POISON
    if not isinstance(amount, int):
        raise Undecided("the amount of an x86 shift is not known")
    if amount >= bits and opcode != "ashr":
        return 0
    step = stand_in(opcode, type, type, type)
    return frame.machine.rules[opcode](frame, step, lane, min(amount, bits - 1))


def _enter(stem: str, opcode: str) -> None:
    def names(form: str) -> list[str]:
        parts = product(("sse2", "avx2", "avx512"), "wdq", ("", ".128", ".256", ".512"))
        return [f"llvm.x86.{isa}.{stem}{form}.{lane}{size}" for isa, lane, size in parts]

    @rule(*names(""), *names("i"))
    def by_one_amount(
        frame: Frame, op: Call, vector: tuple[Scalar, ...], count: Bits | tuple[Bits, ...]
    ) -> Datum:
        """The amount is a number, or the low 64 bits of a vector."""
        amount = joined(count[: 64 // width(op)], width(op)) if isinstance(count, tuple) else count
        return tuple(_shifted(frame, op, opcode, lane, amount) for lane in vector)

    @rule(*names("v"))
    def by_lanes(
        frame: Frame, op: Call, vector: tuple[Scalar, ...], amounts: tuple[Bits, ...]
    ) -> Datum:
        """Each lane has its own amount."""
        return tuple(
            _shifted(frame, op, opcode, *each) for each in zip(vector, amounts, strict=True)
        )


_enter("psll", "shl")
_enter("psrl", "lshr")
_enter("psra", "ashr")
