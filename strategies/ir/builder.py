"""The builder of a module over the whole language, with the makers of its parts."""

from typing import Final

from llconform.cases.type_features import LAYOUT_FEATURES
from llconform.reference.ir.model import VOID, Block, Function, Type, Value
from llconform.reference.ir.model.opcodes import OPCODES
from llconform.strategies.builder import Builder, InstructionT
from llconform.strategies.choices import Choices
from llconform.strategies.ir.attributes import Attributes
from llconform.strategies.ir.constant_pool import ConstantPool
from llconform.strategies.ir.debug_info import DebugInfo
from llconform.strategies.ir.features import AllowedFeatures, feature_of_flag
from llconform.strategies.ir.metadata import Nodes
from llconform.strategies.ir.naming import free_text, name
from llconform.strategies.ir.type_pool import type_pool
from llconform.strategies.layouts import data_layout
from llconform.strategies.types import TypeGenerator

#: Targets whose data layouts LLVM leaves as they are written.
_TRIPLES: Final = ("armv7-unknown-linux-gnueabihf", "riscv32-unknown-elf", "bpfel", "hexagon")
_MODULE_ASSEMBLY: Final = (".text\n", "a:\n\tnop ; x\n", '.ascii "\\0"\n.end\n')


class ModuleBuilder(Builder):
    FLAG_FEATURES = {  # noqa: RUF012
        name: [(flag, feature_of_flag(name, flag)) for flag in opcode.flags]
        for name, opcode in OPCODES.items()
    }
    REMEMBERED = 4

    #: The one that is being defined.
    function: Function
    #: How many more instructions it has room for, besides a terminator for each block.
    spare: int

    def __init__(self, choices: Choices, allowed: AllowedFeatures, density: float | None) -> None:
        super().__init__(choices, allowed.version, allowed.sample(choices, density))
        self.required, self.stressed = allowed.required, allowed.stressed
        with choices.part():
            self._describe_target()
        self.type_generator = TypeGenerator(choices, features=self.features, version=self.version)
        with choices.part():
            self.types = type_pool(self, self.type_generator)
        self.constants = ConstantPool(self)
        self.constant = self.constants.of
        self.attributes = Attributes(self, self.types.fixed)
        self.nodes = Nodes(self)
        self.debug_info = DebugInfo(self, self.nodes) if "debug-node" in self.features else None
        self._naming = 0.0

    def _describe_target(self) -> None:
        if self.uses("source_filename", 0.5):
            self.module.source_filename = free_text(self)
        if self.uses("module-asm", 0.15):
            self.module.inline_asm = self.pick(_MODULE_ASSEMBLY)
        if self.uses("data-layout", 0.35):
            features = set(LAYOUT_FEATURES)
            if "address-space" not in self.features:
                features.remove("default-address-spaces")
            if "odd-integer" not in self.features or "wide-integer" not in self.features:
                features.remove("odd-pointer-width")
            self.set_layout(data_layout(self.choices, features=features, version=self.version))
            # Given a triple alone, `opt` would fill in its target's layout.
            if self.module.data_layout and self.uses("triple", 0.5):
                self.module.triple = self.pick(_TRIPLES)

    def begin(self, function: Function, spare: int) -> None:
        self.function, self.spare, self.scope = function, spare, {}
        self._naming = self.pick((0.3, 1.0, 0.7)) if "local-name" in self.features else 0.0
        for argument in function.arguments:
            argument.name = self.local_name()
            self.offer(argument)

    def local_name(self) -> str:
        return name(self) if self._naming and self.chance(self._naming) else ""

    def new_block(self, before: Block | None = None) -> Block:
        return self.function.insert(Block(self.local_name()), before)

    def afford(self, instructions: int) -> bool:
        """Take room for that many, if there is as much."""
        if self.spare < instructions:
            return False
        self.spare -= instructions
        return True

    def value(self, type: Type) -> Value:
        known = self.scope.get(type)
        return self.pick(known) if known and not self.chance(0.15) else self.constant(type)

    def any_value(self) -> Value:
        return self.value(self.pick(self.types.all))

    def add(self, instruction: InstructionT) -> InstructionT:
        """Name it, offer it and append it to the block."""
        if instruction.type is not VOID:
            if self._naming and self.chance(self._naming):
                instruction.name = name(self)
            if not instruction.is_terminator:
                self.offer(instruction)
        return self.block.insert(instruction, None)

    def alignment(self) -> int:
        largest = 29 if self.version < 14 else 32
        if self.chance(0.1):
            return 1 << self.pick((self.choices.between(5, largest), largest))
        return 1 << self.choices.below(5)
