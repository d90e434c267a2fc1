"""The values and blocks of the function that is being read.

A block is made when it is first mentioned, so its uses are in the order of the text. Any other
value has a stand-in until it is defined, and replacing that reverses the earlier uses, as in LLVM.
"""

from typing import TypeAlias

from llconform.reference.ir.model.blocks import Block
from llconform.reference.ir.model.functions import Argument, Function
from llconform.reference.ir.model.instructions.base import Instruction
from llconform.reference.ir.model.metadata import DebugRecord
from llconform.reference.ir.model.types import LABEL, VOID, Type
from llconform.reference.ir.model.values import MAX_LOCAL_NAME_BYTES, Value
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.scopes.slots import Key, ValueScope
from llconform.reference.ir.reader.tokens import Name

Local: TypeAlias = Argument | Block | Instruction


class FunctionScope(ValueScope[Value]):
    def __init__(self, function: Function, version: int) -> None:
        super().__init__("%", version)
        self.function = function
        #: The block that has no terminator yet.
        self._open: Block | None = None
        self._records: list[DebugRecord] = []
        self._ended = False

    def _stand_in(self, name: Name, type: Type) -> Value:
        require(type.is_first_class, f"a value cannot have type '{type}'", name.position)
        return Block() if type is LABEL else Value(type)

    def expect_block(self, key: Key, block: Block, position: int) -> None:
        """Adopt a block whose address was taken before the function was defined."""
        require(key not in self.values, f"'%{key}' is not a block", position)
        self.values[key] = block
        self.undefined[key] = position

    def define(self, name: Name | None, value: Local, position: int) -> None:
        """Name a value that is attached to the function."""
        self._define(self.numbering.key(name), value, position)

    def _define(self, key: Key, value: Local, position: int) -> None:
        stand_in = self._bind(key, value, position)
        if stand_in is not None and stand_in is not value:
            stand_in.replace_all_uses_with(value)
        value.position = position
        if isinstance(key, str):
            value.name = key
            if value.name != key:
                raise InvalidError(f"a local name has at most {MAX_LOCAL_NAME_BYTES} bytes")

    def start_block(self, label: Name | None, position: int) -> Block:
        self._require_terminator(position)
        require(not self._ended, "nothing but 'uselistorder' can follow 'uselistorder'")
        key = self.numbering.key(label)
        expected = self.values.get(key)
        block = expected if key in self.undefined and isinstance(expected, Block) else Block()
        self._open = self.function.append(block)
        self._define(key, block, position)
        return block

    def add_record(self, record: DebugRecord) -> None:
        if self._open is None:
            self.start_block(None, record.position)
        self._records.append(record)

    def add_instruction(self, name: Name | None, instruction: Instruction, position: int) -> None:
        block = self._open or self.start_block(None, position)
        block.append(instruction)
        if self._records:
            instruction.debug_records, self._records = self._records, []
        if instruction.is_terminator:
            self._open = None
        if instruction.type is not VOID:
            self._define(self.numbering.key(name), instruction, position)
        elif name is None or name.value == "":
            instruction.position = position
        else:
            raise InvalidError(
                "an instruction that returns void cannot have a name", rule="name.void"
            )

    def end_blocks(self, position: int) -> None:
        self._require_terminator(position)
        require(not self.function.is_declaration, "a function body needs a block", position)
        self._ended = True

    def _require_terminator(self, position: int) -> None:
        if self._open is not None:
            raise InvalidError(
                "expected an instruction: the block has no terminator",
                position,
                rule="block.terminated",
            )
