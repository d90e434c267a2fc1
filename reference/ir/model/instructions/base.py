"""What all instructions share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar, cast

from llconform.reference.ir.model.constants import Poison
from llconform.reference.ir.model.metadata import DebugRecord, MDNode
from llconform.reference.ir.model.opcodes import NO_FLAGS
from llconform.reference.ir.model.types import Type
from llconform.reference.ir.model.values import (
    NO_POSITION,
    ModelError,
    Named,
    SymbolTable,
    User,
    Value,
    new_id,
)

if TYPE_CHECKING:
    from llconform.reference.ir.model.blocks import Block
    from llconform.reference.ir.model.functions import Function

V = TypeVar("V", bound=Value)


class Operand(Generic[V]):
    """A name for the operand at an index. Assigning to it keeps the use lists right."""

    def __init__(self, index: int) -> None:
        self._index = index

    def __get__(self, user: User, owner: object = None) -> V:
        return cast(V, user.operands[self._index])

    def __set__(self, user: User, value: V) -> None:
        user.set_operand(self._index, value)


class Instruction(User, Named):
    """`flags` holds keywords from the opcode's row of `OPCODES`.

    `attachments` maps kinds such as `dbg` to nodes. `debug_records` stand before the instruction.
    """

    __slots__ = (
        "_name",
        "attachments",
        "debug_records",
        "flags",
        "id",
        "next",
        "opcode",
        "parent",
        "position",
        "previous",
    )
    is_terminator: ClassVar[bool] = False
    is_exception_pad: ClassVar[bool] = False

    def __init__(
        self,
        opcode: str,
        type: Type,
        operands: list[Value],
        name: str = "",
        flags: frozenset[str] = NO_FLAGS,
    ) -> None:
        self.type = type
        self._uses = {}
        self._wrappers = None
        self._name = name
        self.id = new_id()
        self.opcode = opcode
        self.flags = flags
        self.position = NO_POSITION
        self.parent: Block | None = None
        self.previous: Instruction | None = None
        self.next: Instruction | None = None
        self.attachments: dict[str, MDNode] = {}
        self.debug_records: Sequence[DebugRecord] = ()
        self._init_operands(operands)

    @property
    def function(self) -> "Function | None":
        return None if self.parent is None else self.parent.parent

    @property
    def symbol_table(self) -> SymbolTable | None:
        return None if self.parent is None else self.parent.symbol_table

    @property
    def successors(self) -> "list[Block]":
        """A block for each outgoing edge, in LLVM's order; none unless this is a terminator."""
        return []

    def _block(self) -> "Block":
        if self.parent is None:
            raise ModelError("the instruction is in no block")
        return self.parent

    def remove_from_parent(self) -> None:
        """Detach the instruction, which keeps its name, operands and uses."""
        self._block().remove(self)

    def erase(self) -> None:
        """Detach and discard an instruction that nothing else uses."""
        if any(user is not self for user in self.users):
            raise ModelError("the instruction is still used")
        if self.parent is not None:
            self.parent.remove(self)
        self.replace_metadata_uses_with(Poison(self.type))
        self.drop_operands()

    def move_before(self, other: "Instruction") -> None:
        """Put this instruction, attached or not, before `other`."""
        self.move_to(other._block(), other)

    def move_after(self, other: "Instruction") -> None:
        self.move_to(other._block(), other.next)

    def move_to(self, block: "Block", before: "Instruction | None" = None) -> None:
        """Put this instruction, attached or not, in `block`: by default at the end."""
        if before is self:
            return
        if self.parent is not None:
            self.parent.remove(self)
        block.insert(self, before)

    def __repr__(self) -> str:
        return f"<{self.opcode} {self._name!r}: {self.type}>"


class Terminator(Instruction):
    __slots__ = ()
    is_terminator = True

    def successor_operands(self) -> Sequence[int]:
        """The index in `operands` of each successor."""
        return ()

    @property
    def successors(self) -> "list[Block]":
        return cast("list[Block]", [self.operands[index] for index in self.successor_operands()])

    def set_successor(self, index: int, block: "Block") -> None:
        """Redirect one edge. Phis are the caller's to update."""
        self.set_operand(self.successor_operands()[index], block)
