"""Machine instructions, and the block that holds them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from msgspec import Struct

from llconform.reference.ppc.conditions import PREDICATE_NAMES
from llconform.reference.ppc.opcodes import OPCODES, Opcode


class Instruction(Struct, frozen=True, omit_defaults=True, cache_hash=True, gc=False):
    """An opcode with the operands that it takes. A target is a `block` or a `symbol`."""

    opcode: str
    predicate: int | None = None
    register: str | None = None
    block: int | None = None
    symbol: str | None = None


@lru_cache(maxsize=1 << 12)
def checked_opcode(instruction: Instruction) -> Opcode:
    """The opcode of an instruction from outside. A `ValueError` if it is not one of the model."""
    opcode = OPCODES.get(instruction.opcode)
    if opcode is None:
        raise ValueError(f"unknown opcode {instruction.opcode!r}")
    if instruction.predicate not in (PREDICATE_NAMES if opcode.takes_predicate else [None]):
        raise ValueError(f"{opcode.name} cannot have the predicate {instruction.predicate}")
    if instruction.register not in (opcode.registers or [None]):
        raise ValueError(f"{opcode.name} cannot have the register {instruction.register}")
    if instruction.block is not None and not opcode.is_branch:
        raise ValueError(f"{opcode.name} cannot name a block")
    if (instruction.block is not None) + (instruction.symbol is not None) != opcode.takes_target:
        raise ValueError(f"{opcode.name} takes {'one' if opcode.takes_target else 'no'} target")
    if instruction.symbol is not None and not re.fullmatch(
        r"[A-Za-z_]\w*", instruction.symbol, re.A
    ):
        raise ValueError(f"the symbol {instruction.symbol!r} is not an identifier")
    return opcode


@dataclass(slots=True)
class MachineBlock:
    """A block, with as much of its function as the hooks can see. Blocks are known by number."""

    instructions: list[Instruction]
    successors: Sequence[int]
    #: The block that comes next in the function, if any.
    layout_successor: int | None

    def end_without_debug(self) -> int:
        """The position after the last instruction that is not a debug instruction."""
        end = len(self.instructions)
        while end and OPCODES[self.instructions[end - 1].opcode].is_debug:
            end -= 1
        return end

    def final_terminators(self) -> list[Instruction]:
        """The last unbroken run of terminators, if only debug instructions follow it.

        A debug instruction between two terminators does break the run.
        """
        start = end = self.end_without_debug()
        while start and OPCODES[self.instructions[start - 1].opcode].is_terminator:
            start -= 1
        return self.instructions[start:end]


def first_terminator(instructions: Sequence[Instruction]) -> int:
    """The position of the first terminator, or of the end."""
    for position, instruction in enumerate(instructions):
        if OPCODES[instruction.opcode].is_terminator:
            return position
    return len(instructions)


def terminators_come_last(instructions: Sequence[Instruction]) -> bool:
    """In valid MIR only terminators follow a terminator: not even debug instructions may."""
    after_terminator = False
    for instruction in instructions:
        if OPCODES[instruction.opcode].is_terminator:
            after_terminator = True
        elif after_terminator:
            return False
    return True


def implied_successors(instructions: Sequence[Instruction], follower: int | None) -> list[int]:
    """The blocks that are named up to the first barrier, and without a barrier `follower` too."""
    successors = []
    for instruction in instructions:
        if instruction.block is not None and instruction.block not in successors:
            successors.append(instruction.block)
        if OPCODES[instruction.opcode].is_barrier:
            return successors
    return successors if follower is None or follower in successors else [*successors, follower]
