"""The table that the operators enter themselves in, and the places where they may act."""

from collections.abc import Callable
from typing import Final, NamedTuple, TypeAlias, cast

from llconform.reference.ir.model import (
    Call,
    Function,
    GetElementPtr,
    Instruction,
    Phi,
    PointerType,
    Terminator,
    Value,
)
from llconform.reference.ir.verifier.signatures import intrinsic_named
from llconform.strategies.mutation.editor import Editor
from llconform.strategies.peepholes.constants import is_number

#: Makes one change. Raises `ModelError` if the function has no place for it.
Operator: TypeAlias = Callable[[Editor], None]

#: Each with its weight.
OPERATORS: Final[dict[Operator, int]] = {}
#: Their operands are tied to one another, or to an object.
_FIXED_INTRINSICS: Final = ("lifetime.", "invariant.", "stack", "va_", "threadlocal.")


def operator(weight: int) -> Callable[[Operator], Operator]:
    def enter(function: Operator) -> Operator:
        OPERATORS[function] = weight
        return function

    return enter


class Slot(NamedTuple):
    """An operand for which any value of its type is valid."""

    user: Instruction
    number: int

    @property
    def value(self) -> Value:
        return self.user.operands[self.number]

    def enter(self, e: Editor) -> None:
        """Move to where a new operand can be computed."""
        user = self.user
        e.move_to(
            cast(Instruction, user.blocks[self.number].last) if isinstance(user, Phi) else user
        )

    def set(self, value: Value) -> None:
        user = self.user
        if isinstance(user, Phi):  # It has one value for all edges from a block.
            for number, block in enumerate(user.blocks):
                if block is user.blocks[self.number]:
                    user.set_operand(number, value)
        else:
            user.set_operand(self.number, value)


def _free_operands(op: Instruction, version: int) -> list[int]:
    if isinstance(op, Call):
        callee = op.callee
        if not (isinstance(callee, Function) and callee.is_intrinsic):
            return list(range(op.argument_count))
        intrinsic = intrinsic_named(callee.name, version)
        if not intrinsic or intrinsic.name.startswith(_FIXED_INTRINSICS):
            return []
        if len(intrinsic.parameters) != op.argument_count:
            return []
        return [each for each in range(op.argument_count) if each not in intrinsic.immediates]
    if isinstance(op, GetElementPtr):
        last = len(op.operands)
        return [0, 1][:last] + [at for at in range(2, last) if op.operands[at].has_use_list]
    if op.opcode in ("alloca", "landingpad", "invoke", "callbr", "indirectbr"):
        return []
    return [0] if op.opcode == "switch" else list(range(len(op.operands)))


def slots(e: Editor, test: Callable[[Value], object] = lambda value: True) -> list[Slot]:
    """Those that hold a number or a pointer which passes the test."""
    return [
        Slot(op, number)
        for op in e.instructions()
        for number in _free_operands(op, e.version)
        if test(value := op.operands[number])
        and (is_number(value.type) or isinstance(value.type, PointerType))
        and not isinstance(value, Terminator)
    ]


def replace_result(e: Editor, op: Instruction, write: Callable[[], Value]) -> None:
    """Give its users what is written just after it. If that does not use it, it is erased."""
    uses = op.uses
    e.move_to(cast(Instruction, op.next))
    new = write()
    for user, index in uses:
        user.set_operand(index, new)
    if not op.use_count:
        op.erase()


def has_number(op: Instruction) -> bool:
    """Whether it gives a number that is used, and code may follow it."""
    return bool(op.use_count) and is_number(op.type) and op.next is not None
