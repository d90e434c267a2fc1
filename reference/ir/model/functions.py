"""Functions and their arguments."""

from collections.abc import Iterator
from typing import cast

from llconform.reference.ir.model.attributes import (
    EMPTY_ATTRIBUTE_LIST,
    AttributeList,
    AttributeSet,
)
from llconform.reference.ir.model.blocks import Block
from llconform.reference.ir.model.calling_conventions import C_CALLING_CONVENTION
from llconform.reference.ir.model.chain import Chain
from llconform.reference.ir.model.constants import Constant
from llconform.reference.ir.model.globals import GlobalObject, Linkage
from llconform.reference.ir.model.instructions.base import Instruction
from llconform.reference.ir.model.types import FunctionType, Type
from llconform.reference.ir.model.values import (
    MAX_LOCAL_NAME_BYTES,
    NO_POSITION,
    ModelError,
    Named,
    SymbolTable,
    new_id,
)


class Argument(Named):
    __slots__ = ("_name", "id", "index", "parent", "position")

    def __init__(self, type: Type, parent: "Function", index: int) -> None:
        super().__init__(type)
        self._name = ""
        self.id = new_id()
        self.position = NO_POSITION
        self.parent = parent
        self.index = index

    @property
    def symbol_table(self) -> SymbolTable:
        return self.parent.symbols

    @property
    def attributes(self) -> AttributeSet:
        return self.parent.attributes.parameter(self.index)


class _OptionalOperand:
    """A constant that a function may have. Those that it has are its operands."""

    def __set_name__(self, owner: object, name: str) -> None:
        self._role = name

    def __get__(self, function: "Function", owner: object = None) -> Constant | None:
        present = dict(zip(function._operand_roles, function.operands, strict=False))
        return cast(Constant | None, present.get(self._role))

    def __set__(self, function: "Function", value: Constant | None) -> None:
        present = dict(zip(function._operand_roles, function.operands, strict=False))
        present.pop(self._role, None)
        if value is not None:
            present[self._role] = value
        function.drop_operands()
        function._operand_roles = tuple(present)
        function._init_operands(list(present.values()))


class Function(GlobalObject, Chain[Block]):
    """Iterating gives the blocks, of which `first` and `last` are the ends.

    One without blocks is a declaration. Arguments, blocks and instructions share `symbols`.
    """

    __slots__ = (
        "_operand_roles",
        "arguments",
        "attributes",
        "calling_convention",
        "first",
        "gc",
        "last",
        "symbols",
    )
    value_type: FunctionType
    personality = _OptionalOperand()
    prefix = _OptionalOperand()
    prologue = _OptionalOperand()

    def __init__(
        self,
        name: str,
        function_type: FunctionType,
        *,
        linkage: Linkage = Linkage.EXTERNAL,
        calling_convention: int = C_CALLING_CONVENTION,
        attributes: AttributeList = EMPTY_ATTRIBUTE_LIST,
        address_space: int = 0,
        typed: bool = False,
    ) -> None:
        super().__init__(name, function_type, linkage, address_space, typed)
        self.calling_convention = calling_convention
        self.attributes = attributes
        self.gc: str | None = None
        self.symbols = SymbolTable(max_bytes=MAX_LOCAL_NAME_BYTES)
        self.arguments = tuple(
            Argument(type, self, index) for index, type in enumerate(function_type.parameters)
        )
        self.first = self.last = None
        self._operand_roles: tuple[str, ...] = ()

    @property
    def function_type(self) -> FunctionType:
        return self.value_type

    @property
    def is_declaration(self) -> bool:
        return self.first is None

    @property
    def is_intrinsic(self) -> bool:
        """Whether the name is reserved for LLVM, which need not know it."""
        return self._name.startswith("llvm.")

    @property
    def blocks(self) -> list[Block]:
        """A copy of the list."""
        return list(self)

    @property
    def entry(self) -> Block:
        if self.first is None:
            raise ModelError("a declaration has no entry block")
        return self.first

    def instructions(self) -> Iterator[Instruction]:
        for block in self:
            yield from block

    def append(self, block: Block) -> Block:
        return self.insert(block, None)

    def insert(self, block: Block, before: Block | None) -> Block:
        """Attach a detached block before another, or at the end.

        Names that collide change: first the instructions', then the block's own.
        """
        if block.parent is not None:
            raise ModelError("the block is already in a function")
        if before is not None and before.parent is not self:
            raise ModelError("the position is not in this function")
        self._link(block, before)
        block.parent = self
        for value in (*block, block):
            self.symbols.add(value)
        return block

    def remove(self, block: Block) -> None:
        if block.parent is not self:
            raise ModelError("the block is not in this function")
        self._unlink(block)
        block.parent = None
        for value in (*block, block):
            self.symbols.remove(value)
