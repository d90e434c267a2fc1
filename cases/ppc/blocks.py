"""What the cases that hold a block share."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import ClassVar

from llconform.cases.ppc.subtarget import SubtargetCase
from llconform.reference.ppc.block import (
    Instruction,
    MachineBlock,
    checked_opcode,
    first_terminator,
    implied_successors,
    terminators_come_last,
)
from llconform.reference.ppc.mir import function_mir
from llconform.reference.ppc.opcodes import OPCODES, Role


class BlockCase(SubtargetCase, frozen=True, kw_only=True):
    """A call on block 0 of a function. Its other blocks only return."""

    #: The numbers of the function's blocks, from 0 up, in the order in which they are laid out.
    layout: tuple[int, ...]
    successors: tuple[int, ...]
    instructions: tuple[Instruction, ...]

    #: The further fields that name a block, or hold None.
    BLOCK_FIELDS: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        count = len(self.layout)
        if not count or sorted(self.layout) != list(range(count)):
            raise ValueError("the layout must list the blocks 0, 1, 2... once each")
        if len(set(self.successors)) < len(self.successors):
            raise ValueError("a successor is listed twice")
        for instruction in self.instructions:
            checked_opcode(instruction)
        for number in (*self.successors, *self.named_blocks()):
            if not 0 <= number < count:
                raise ValueError(f"block {number} is not in the layout")

    @property
    def layout_successor(self) -> int | None:
        position = self.layout.index(0) + 1
        return self.layout[position] if position < len(self.layout) else None

    @property
    def follower(self) -> int | None:
        """The block that the instructions were written to fall into."""
        return self.layout_successor

    @property
    def landing_pads(self) -> tuple[int, ...]:
        return ()

    @cached_property
    def terminators(self) -> tuple[Instruction, ...]:
        """Everything from the first terminator on."""
        return self.instructions[first_terminator(self.instructions) :]

    @cached_property
    def is_valid_mir(self) -> bool:
        if not terminators_come_last(self.terminators):
            return False
        follower = self.follower
        implied = set(implied_successors(self.terminators, follower))
        listed = set(self.successors).difference(self.landing_pads)
        if not self.terminators:
            # With no successor, the block ends in a call that never returns.
            return listed <= implied
        opcodes = [OPCODES[terminator.opcode] for terminator in self.terminators]
        if follower is None and not any(opcode.is_barrier for opcode in opcodes):
            return False
        return listed == implied or (
            listed > implied and any(opcode.role is Role.INDIRECT_BRANCH for opcode in opcodes)
        )

    def block(self) -> MachineBlock:
        return MachineBlock(list(self.instructions), self.successors, self.layout_successor)

    def all_instructions(self) -> Sequence[Instruction]:
        return self.instructions

    def call(self) -> str:
        """The call, as C++ would write it."""
        raise NotImplementedError

    def show(self) -> str:
        """The function as a MIR file, with the call in a comment."""
        mir = function_mir(
            self.instructions, self.successors, self._mir_layout(), self.landing_pads
        )
        return f"# {self.call()}\n{self._subtarget_comment()}{mir}"

    def attachments(self) -> dict[str, str]:
        return {"case.mir": self.show()}

    def _mir_layout(self) -> Sequence[int]:
        return self.layout

    def named_blocks(self) -> list[int]:
        named = [each.block for each in self.terminators if each.block is not None]
        for field in self.BLOCK_FIELDS:
            if (number := getattr(self, field)) is not None:
                named.append(number)
        return named

    def _context_features(self) -> list[str]:
        named = self.named_blocks()
        ending = self.all_instructions()[len(self.instructions) - len(self.terminators) :]
        terminators = len([each for each in ending if OPCODES[each.opcode].is_terminator])
        holds = {
            "invalid-mir": not self.is_valid_mir,
            "two-terminators": terminators >= 2,
            "three-terminators": terminators >= 3,
            "to-next": self.layout_successor in named,
            "to-self": 0 in named,
            "same-target": len(set(named)) < len(named),
            "last-block": self.layout[-1] == 0,
            "reordered": list(self.layout) != sorted(self.layout),
        }
        return [*super()._context_features(), *compress(holds, holds.values())]
