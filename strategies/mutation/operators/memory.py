"""Changing accesses to memory, and their order."""

from typing import cast

from llconform.reference.ir.model import (
    Alloca,
    Call,
    GetElementPtr,
    Instruction,
    IntType,
    Load,
    MemoryAccess,
    ModelError,
    Ordering,
    PointerType,
    Store,
)
from llconform.reference.ir.model.cloning import clone_instruction
from llconform.strategies.mutation import accesses
from llconform.strategies.mutation.editor import Editor
from llconform.strategies.mutation.operators.table import operator, replace_result, slots
from llconform.strategies.peepholes.constants import is_number


def _is_plain_access(op: Instruction) -> bool:
    return isinstance(op, Load | Store) and op.ordering is None


@operator(3)
def change_access(e: Editor) -> None:
    op = e.pick(MemoryAccess, _is_plain_access)
    type = op.operands[0].type if isinstance(op, Store) else op.type
    match e.choices.below(5):
        case 0:
            op.volatile = not op.volatile
        case 1 if isinstance(type, IntType) and type.bits in (8, 16, 32, 64):
            op.ordering = e.choices.pick((Ordering.UNORDERED, Ordering.MONOTONIC, Ordering.SEQ_CST))
        case _:
            op.align = e.choices.pick((1, 1, 2, 4, 8, 16))


@operator(1)
def change_stack_alignment(e: Editor) -> None:
    e.pick(Alloca).align = e.choices.pick((1, 2, 4, 8, 16, 32))


@operator(3)
def change_access_width(e: Editor) -> None:
    """So that it covers only a part of another access, or more than it."""
    op = e.pick(MemoryAccess, _is_plain_access)
    old = op.value.type if isinstance(op, Store) else op.type
    if not is_number(old):
        raise ModelError("it moves no number")
    bits = old.scalar.primitive_bits
    scalar = IntType(e.choices.pick((bits // 2 or 8, min(2 * bits, 64), 8, bits - 1 or 2, 1)))
    e.move_to(op)
    pointer = e.pointing_at(op.pointer, old.with_scalar(scalar))
    if isinstance(op, Store):
        op.value, op.pointer = e.converted(op.value, scalar), pointer
    else:
        new = e.add(Load(old.with_scalar(scalar), pointer, align=op.align))
        replace_result(e, op, lambda: e.converted(new, old.scalar))


@operator(2)
def shift_address(e: Editor) -> None:
    slot = e.one_of(slots(e, lambda value: isinstance(value.type, PointerType)))
    slot.enter(e)
    old = cast(PointerType, slot.value.type)
    moved = e.address(slot.value, e.choices.pick((1, 2, 4, 4, 8, -1, -4)))
    slot.set(e.pointing_at(moved, old.pointee) if old.pointee else moved)
    if isinstance(slot.user, MemoryAccess) and slot.user.ordering is None:
        slot.user.align = 1


@operator(1)
def change_element_type(e: Editor) -> None:
    op = e.pick(GetElementPtr, lambda op: len(op.operands) == 2 and not e.typed)
    op.source_type = accesses.any_type(e)


@operator(3)
def add_access(e: Editor) -> None:
    """Between two that a pass would merge, forward or drop."""
    e.move_to(cast(Instruction, e.pick(MemoryAccess).next))
    accesses.statement(e)


@operator(2)
def repeat_access(e: Editor) -> None:
    op = e.pick(Instruction, lambda op: isinstance(op, Store | Call))
    e.move_to(e.pick(Instruction))
    if any(isinstance(each, Instruction) and each not in e.scope for each in op.operands):
        raise ModelError("its operands are not there yet")
    e.add(clone_instruction(op, op.operands.copy()))


@operator(3)
def move_instruction(e: Editor) -> None:
    """Up its block, past what it does not use."""
    op = e.pick(Instruction, lambda op: op.previous and op.next and op.opcode != "phi")
    place = op
    for _ in e.choices.repeat(1, 6):
        above = place.previous
        if above is None or above in op.operands or above.opcode in ("phi", "landingpad"):
            break
        place = above
    if place is op:
        raise ModelError("it cannot move")
    op.move_before(place)
