"""Removing what has no effect. After one cut, this takes all that only served the part cut."""

from collections.abc import Collection
from typing import Final

from llconform.reduce.ir import control_flow, values
from llconform.reference.ir.model import (
    Block,
    Call,
    Function,
    GlobalValue,
    Instruction,
    Module,
    Named,
    User,
    Value,
)

_WRITES: Final = frozenset(("store", "atomicrmw", "cmpxchg", "fence"))


def has_effect(op: Instruction) -> bool:
    if isinstance(op, Call):
        return not (getattr(op.callee, "is_intrinsic", False) and op.type.primitive_bits)
    return op.opcode in _WRITES or getattr(op, "volatile", False)


def _unneeded(module: Module, entries: Collection[str], sparing: Collection[int]) -> list[Named]:
    """Without `entries`, every function that is defined is needed."""
    pending: list[Value] = [
        each
        for each in module.global_values()
        if each.id in sparing
        or each.name in entries
        or (not entries and isinstance(each, Function) and not each.is_declaration)
    ]
    needed: set[Value] = set()
    while pending:
        if (value := pending.pop()) in needed or not value.has_use_list:
            continue
        needed.add(value)
        if isinstance(value, User):
            pending += value.operands
        if isinstance(value, Block) and value.parent:
            pending.append(value.parent)
        elif isinstance(value, Function):
            pending += (
                op
                for op in value.instructions()
                if op.is_terminator or op.is_exception_pad or op.id in sparing or has_effect(op)
            )
    functions = (each for each in module.functions if each in needed)
    instructions = (op for each in functions for op in each.instructions())
    parts: list[Named] = [*module.global_values(), *instructions]
    return [each for each in parts if each not in needed]


def dead_ids(module: Module, entries: Collection[str]) -> set[int]:
    blocks = (block for each in module.functions for block in control_flow.dead_blocks(each))
    return {each.id for each in (*_unneeded(module, entries, ()), *blocks)}


def remove(module: Module, entries: Collection[str], sparing: Collection[int] = ()) -> None:
    """`sparing` has the ids of what is to stay, with all that it uses."""
    for function in module.functions:
        values.remove_blocks(control_flow.dead_blocks(function, sparing))
    unneeded = _unneeded(module, entries, sparing)
    for op in reversed(unneeded):
        if isinstance(op, Instruction):
            values.remove_instruction(op)
    values.remove_globals([each for each in unneeded if isinstance(each, GlobalValue)])
