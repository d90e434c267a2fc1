"""A place in a function, the values that may be used there, and ways to write valid code at it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Final, cast

from llconform.reference.ir.model import (
    I8,
    I64,
    VOID,
    Argument,
    Block,
    Branch,
    Call,
    Cast,
    ConstantInt,
    Function,
    FunctionType,
    GetElementPtr,
    Instruction,
    ModelError,
    Module,
    PointerType,
    Type,
    Value,
)
from llconform.reference.ir.verifier.dominance import Dominance
from llconform.reference.ir.verifier.signatures import mangled
from llconform.strategies.choices import Choices
from llconform.strategies.peepholes.constants import Constants
from llconform.strategies.peepholes.writer import InstructionT, Writer

_MOST_PARAMETERS: Final = 4


class Spoilt(Exception):
    """A change was given up half way, and the function with it."""


class Editor(Writer):
    """New instructions go before `place`, and may use what is in `scope`."""

    place: Instruction

    def __init__(
        self, choices: Choices, function: Function, version: int, donors: Sequence[Function] = ()
    ) -> None:
        super().__init__(choices, version)
        self.function, self.donors = function, donors
        self.module = cast(Module, function.parent)
        self.typed = self.module.has_typed_pointers(version)
        self.scope: list[Value] = []

    @cached_property
    def constants(self) -> Constants:  # type: ignore[override]
        return Constants(self.choices, (x for op in self.instructions() for x in op.operands))

    def instructions(self) -> list[Instruction]:
        return [op for block in self.function for op in block]

    def pick(
        self, kind: type[InstructionT], test: Callable[[InstructionT], object] | None = None
    ) -> InstructionT:
        found = [op for block in self.function for op in block if isinstance(op, kind)]
        return self.one_of(list(filter(test, found)) if test else found)

    def move_to(self, place: Instruction) -> None:
        """Or to the first place after it, if nothing may stand before it."""
        while place.opcode == "phi" or place.is_exception_pad:
            if place.next is None:
                raise ModelError("the block has no room")
            place = place.next
        self.place, block = place, cast(Block, place.parent)
        self.scope = [*self.function.arguments]
        if block.previous is not None:
            dominance = Dominance(self.function)
            for other in () if dominance.is_dead(block) else self.function:
                if other is not block and dominance.dominates(other, block):
                    self.scope += [op for op in other if op.type is not VOID and op.next]
        for op in block:
            if op is place:
                break
            if op.type is not VOID:
                self.scope.append(op)

    @contextmanager
    def inside(self, block: Block, successor: Block) -> Iterator[None]:
        """Write a new block that ends in a branch. What it defines is forgotten afterwards."""
        place, outer, known = self.place, self.scope.copy(), len(self.function.arguments)
        self.place = block.append(Branch(successor))
        yield
        self.place, self.scope = place, [*self.function.arguments[known:], *outer]

    @property
    def block(self) -> Block:
        return cast(Block, self.place.parent)

    def new_block(self) -> Block:
        return self.function.insert(Block(), self.block)

    def split(self) -> Block:
        """Move `place` and all after it to a new block. The old one, unterminated, is returned."""
        head, tail = self.block, self.function.insert(Block(), self.block.next)
        op: Instruction | None = self.place
        while op is not None:
            following = op.next
            op.move_to(tail)
            op = following
        for successor in tail.successors:
            for phi in successor.phis:
                phi.blocks = [tail if each is head else each for each in phi.blocks]
        return head

    def add(self, op: InstructionT) -> InstructionT:
        self.block.insert(op, self.place)
        if op.type is not VOID:
            self.scope.append(op)
        return op

    def parameter(self, type: Type) -> Argument:
        function, old = self.function, self.function.value_type
        if function.use_count or old.vararg:
            raise ModelError("the function's type has to stay")
        argument = Argument(type, function, len(function.arguments))
        function.arguments += (argument,)
        self.set_type(FunctionType(old.result, (*old.parameters, type)))
        self.scope.insert(0, argument)
        return argument

    def set_type(self, type: FunctionType) -> None:
        self.function.value_type = type
        self.function.type = self.pointer_to(type, self.function.address_space)

    def pointer_to(self, type: Type, address_space: int = 0) -> PointerType:
        return PointerType(address_space, type if self.typed else None)

    def value(self, type: Type, other_than: Value | None = None) -> Value:
        """One that is in scope, or else a new parameter."""
        found = [each for each in self.scope if each.type is type and each is not other_than]
        has_room = len(self.function.arguments) < _MOST_PARAMETERS
        if found and not (has_room and self.choices.chance(0.3 / len(found))):
            return self.choices.pick(found)
        if self.function.use_count or self.function.value_type.vararg:
            return self.constants.of(type)
        return self.parameter(type)

    def address(self, base: Value, index: Value | int, element: Type = I8) -> Value:
        index = ConstantInt(I64, index) if isinstance(index, int) else index
        return self.flagged(GetElementPtr(element, self.pointing_at(base, element), [index]))

    def pointing_at(self, pointer: Value, type: Type) -> Value:
        """The same pointer, unless pointers are typed."""
        wanted = self.pointer_to(type, cast(PointerType, pointer.type).address_space)
        return pointer if pointer.type is wanted else self.add(Cast("bitcast", pointer, wanted))

    def declared(self, name: str, type: FunctionType) -> Function:
        found = self.module.get(name)
        if found is None:
            return self.module.add(Function(name, type, typed=self.typed))
        if not isinstance(found, Function) or found.value_type is not type:
            raise ModelError(f"@{name} is something else")
        return found

    def external_function(self, type: FunctionType) -> Function:
        return self.declared(f"use.{mangled(type)}", type)

    def call(self, *arguments: Value, result: Type = VOID) -> Call:
        """Of a function that nothing is known about."""
        type = FunctionType(result, [each.type for each in arguments])
        return self.add(Call(type, self.external_function(type), arguments))
