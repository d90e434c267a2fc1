"""What the generators of modules and of programs share: features, a cursor, a scope and flags."""

from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar, Final, TypeAlias, TypeVar

from mypy_extensions import mypyc_attr

from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import (
    EMPTY_ATTRIBUTE_LIST,
    LAST_TYPED_POINTER_VERSION,
    NO_FLAGS,
    AttributeList,
    Block,
    Function,
    FunctionType,
    Instruction,
    Module,
    PointerType,
    Type,
    Value,
)
from llconform.reference.ir.model.opcodes import FAST_MATH_FLAGS, OPCODES
from llconform.strategies.choices import Choices

InstructionT = TypeVar("InstructionT", bound=Instruction)
ValueT = TypeVar("ValueT", bound=Value)
#: The values of each type that dominate some point, the latest first.
Scope: TypeAlias = dict[Type, tuple[Value, ...]]

_CHANCE_IF_STRESSED: Final = 0.6


@mypyc_attr(allow_interpreted_subclasses=True)
class Builder:
    """Appends instructions to `block`, where the values of `scope` can be used."""

    #: For each opcode, its flags with the feature that allows each.
    FLAG_FEATURES: ClassVar[Mapping[str, Sequence[tuple[str, str]]]] = {}
    #: How many values of one type a scope holds, beside the latest.
    REMEMBERED: ClassVar[int | None] = None

    #: The features that the caller asked for, and those with what they need: used often.
    required: Collection[str] = ()
    stressed: Collection[str] = ()

    def __init__(self, choices: Choices, version: int, features: Collection[str]) -> None:
        self.choices = choices
        self.chance, self.pick = choices.chance, choices.pick
        self.version = version
        self.features = features
        self.typed = version <= LAST_TYPED_POINTER_VERSION
        self.module = Module()
        self.layout = DataLayout.parse("", version)
        self.block = Block()
        self.scope: Scope = {}
        #: The scope at the end of each block that has been entered.
        self.scopes: dict[Block, Scope] = {}
        #: The functions that any other may call.
        self.callees: list[Function] = []
        self._allowed_flags: dict[str, list[str]] = {}

    def uses(self, feature: str, probability: float) -> bool:
        """Whether to use the feature here."""
        if feature not in self.features:
            return False
        if feature in self.stressed:
            probability = max(probability, _CHANCE_IF_STRESSED)
        return self.chance(probability)

    def set_layout(self, text: str) -> None:
        self.module.data_layout = text
        self.layout = DataLayout.parse(text, self.version)

    def pointer_type(self, pointee: Type, address_space: int = 0) -> PointerType:
        return PointerType(address_space, pointee if self.typed else None)

    def add_function(
        self, name: str, type: FunctionType, attributes: AttributeList = EMPTY_ATTRIBUTE_LIST
    ) -> Function:
        space = self.layout.program_address_space
        return self.module.add(
            Function(name, type, attributes=attributes, address_space=space, typed=self.typed)
        )

    def declared(
        self, name: str, type: FunctionType, attributes: AttributeList = EMPTY_ATTRIBUTE_LIST
    ) -> Function:
        """The module's function of that name, which is added if need be."""
        function = self.module.get(name)
        if isinstance(function, Function):
            return function
        return self.add_function(name, type, attributes)

    def enter(self, block: Block, inherited: Scope) -> None:
        self.block = block
        self.scope = self.scopes[block] = inherited.copy()

    def emit(self, instruction: InstructionT) -> InstructionT:
        return self.block.insert(instruction, None)

    def offer(self, value: ValueT) -> ValueT:
        """Let later instructions use `value`."""
        scope, type = self.scope, value.type
        scope[type] = (value, *scope.get(type, ())[: self.REMEMBERED])
        return value

    def flags(self, opcode: str, probability: float = 0.35) -> frozenset[str]:
        """Some of the opcode's flags. Fast-math flags also need a floating-point result.

        The choices made are the same for every version, so that golden files share cases.
        """
        if (allowed := self._allowed_flags.get(opcode)) is None:
            rows = self.FLAG_FEATURES[opcode]
            allowed = self._allowed_flags[opcode] = [
                flag for flag, it in rows if it in self.features
            ]
        if not allowed:
            return NO_FLAGS
        if allowed[0] not in FAST_MATH_FLAGS:
            chosen = self.choices.subset(allowed, probability)
        elif self.chance(1.5 * probability):
            chosen = allowed if self.chance(0.15) else self.choices.subset(allowed)
        else:
            chosen = []
        if not chosen:
            return NO_FLAGS
        versions = OPCODES[opcode].flags
        flags = frozenset([flag for flag in chosen if self.version in versions[flag]])
        return flags - {"nusw"} if "inbounds" in flags else flags
