"""The builder of an idiom: parameters on demand, related constants and structured control flow."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import gcd
from typing import Final, TypeAlias, cast

from llconform.reference.ir.model import (
    DOUBLE,
    I1,
    I8,
    I16,
    I32,
    I64,
    NO_FLAGS,
    TRUE,
    VOID,
    ArrayType,
    Block,
    Branch,
    Call,
    CondBranch,
    Constant,
    ConstantInt,
    FloatType,
    Function,
    FunctionType,
    GetElementPtr,
    IntType,
    Linkage,
    MDTuple,
    Module,
    OperandBundle,
    Phi,
    Type,
    Value,
    aggregate,
)
from llconform.reference.ir.model.opcodes import FAST_MATH_FLAGS
from llconform.strategies import numbers
from llconform.strategies.choices import Choices
from llconform.strategies.idioms.parameters import Array, Number, Parameter
from llconform.strategies.peepholes.constants import Constants
from llconform.strategies.peepholes.writer import InstructionT, Writer
from llconform.strategies.programs import memory
from llconform.strategies.programs.annotations import Nodes, annotate_result, guessed_facts
from llconform.strategies.programs.builder import Location, ProgramBuilder
from llconform.strategies.programs.options import Options

#: What an arm of a branch writes, or the value that an edge without a block brings.
Arm: TypeAlias = Callable[[], Value | None] | Value | None
_MOST_PARAMETERS_OF_A_TYPE: Final = 3
_REWRITING_FLAGS: Final = frozenset(FAST_MATH_FLAGS) - {"nnan", "ninf", "nsz"}


class IdiomBuilder(ProgramBuilder):
    """Nothing here is guarded: the inputs on which an idiom is undefined just do not count."""

    def __init__(
        self, choices: Choices, options: Options, features: Collection[str], module: Module | None
    ) -> None:
        super().__init__(choices, options, features)
        self.module = module or self.module
        self.parameters: list[Parameter] = []
        self.node = Nodes()
        #: Whether it has a loop, so that each input costs much.
        self.loops = False
        #: What `value` mostly gives.
        self.leaves: Sequence[Value] = ()
        self._numbers: dict[Type, list[Value]] = {}
        #: It holds the blocks until the parameters are known.
        self.body = Function("", FunctionType(VOID))
        self.block = self.body.append(Block("entry"))
        self._flag_chance = choices.pick((0.1, 0.3, 0.5))
        self._blur_chance = choices.pick((0, 0, 0.03, 0.15)) * ("poison" in features)
        self.writer = _Cursor(self)
        self.writer.constants.odd_lane_rate = 3 * self._blur_chance

    # Values.

    def value(self, type: Type) -> Value:
        """One of the `leaves`, or a parameter, or now and then something computed earlier."""
        if self.leaves and self.chance(0.8):
            if alike := [each for each in self.leaves if each.type is type]:
                return self.pick(alike)
            leaf = self.pick(self.leaves)
            if isinstance(leaf.type, IntType) and isinstance(type, IntType) and type is not I1:
                return self.resized(leaf, type)
        if self.block.parent is not self.body or type.is_aggregate:
            return super().value(type)
        if type in self.scope and self.chance(0.2):
            return self.pick(self.scope[type])
        known = self._numbers.setdefault(type, [])
        if len(known) < _MOST_PARAMETERS_OF_A_TYPE and self.chance(0.35 ** len(known)):
            known.append(self.parameter(type))
            return known[-1]
        return self.pick(known)

    def operand(self, type: Type) -> Value:
        return self.constant(type) if self.chance(0.4) else self.value(type)

    def parameter(self, type: Type, bounds: tuple[int, int] | None = None) -> Value:
        self.parameters.append(Number(Value(type), bounds, self.chance(0.2)))
        return self.parameters[-1].value

    @contextmanager
    def over(self, *leaves: Value) -> Iterator[None]:
        outer, self.leaves = self.leaves, leaves
        yield
        self.leaves = outer

    def constant(self, type: Type) -> Constant:
        """Often related to an earlier one. It or a lane may be poison or `undef`."""
        if type.is_aggregate:
            return numbers.constant(self.choices, type)
        if self.chance(self._blur_chance / 4):
            return self.writer.constants.indefinite(type)
        return self.writer.constants.of(type)

    def some_flags(self, opcode: str) -> frozenset[str]:
        return self.flags(opcode, self._flag_chance)

    def fast_math(self, type: Type) -> frozenset[str]:
        """For any instruction that computes with the type. Few leave the result open."""
        if not isinstance(type.scalar, FloatType):
            return NO_FLAGS
        flags = self.some_flags("fadd")
        return flags | _REWRITING_FLAGS if flags and self.chance(0.08) else flags

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self.writer.select(condition, if_true, if_false)

    def flagged(self, opcode: str, left: Value, right: Value | int) -> Value:
        return self.writer.binary(opcode, left, right)

    def integer_type(self) -> IntType:
        return self.pick(self.types.integers)

    def element_type(self, floats: float = 0.2) -> Type:
        """One that fills its bytes."""
        if self.types.floats and self.chance(floats) and self.types.floats[0].bits in (32, 64):
            return self.types.floats[0]
        return self.pick((I32, I32, I8, I16, I64))

    # Memory.

    def array(self, element: Type, count: int, *, align: int | None = None) -> Location:
        """The first element of an array that the caller passes, or of a global one."""
        natural = self.layout.abi_alignment(element)
        if self.block.parent is not self.body or (align is None and self.uses("global", 0.15)):
            values = [self.writer.constants.of(element) for _ in range(min(count, 5))]
            initial = aggregate(
                ArrayType(element, count), self.choices.several(values, count, count)
            )
            return self.viewed(memory.new_global(self, "array", initial), element)
        may_overlap = align is None and self.chance(0.6)
        align = natural if may_overlap else align or natural << self.pick((0, 0, 2))
        pointer = Value(self.pointer_type(element))
        self.parameters.append(Array(pointer, element, count, align, may_overlap))
        return Location(pointer, element, align)

    def viewed(self, location: Location, type: Type) -> Location:
        return replace(location, pointer=self.pointer_to(type, location), type=type)

    def at(self, first: Location, index: Value | int) -> Location:
        """The element that lies so many after `first`, within its object."""
        if index == 0:
            return first
        distance = self.layout.alloc_size(first.type) * (index if isinstance(index, int) else 1)
        offset = self.number(I64, index) if isinstance(index, int) else index
        flags = frozenset(["inbounds"] * self.uses("flags", 0.85))
        pointer = self.emit(GetElementPtr(first.type, first.pointer, [offset], flags=flags))
        return replace(first, pointer=pointer, align=gcd(first.align, distance))

    def bytes_at(self, location: Location, offset: int, type: Type) -> Location:
        return self.viewed(self.at(self.viewed(location, I8), offset), type)

    def effect(self, value: Value | None = None) -> None:
        """Something that shows, and so keeps the block where it is."""
        value = value or self.number(I16, self.choices.below(100))
        if isinstance(value.type, IntType) and self.uses("external-call", 0.3):
            self.call(self.external(), self.resized(value, I64))
        else:
            memory.sink(self, value)

    # Control flow.

    def new_block(self, name: str) -> Block:
        return cast(Function, self.block.parent).append(Block(name))

    def branch(self, condition: Value, if_true: Arm, if_false: Arm = None) -> Value | None:
        """Gives the phi of the arms' values, if they have any."""
        return self.fork([if_true, if_false], lambda targets: CondBranch(condition, *targets))

    def merged(self, condition: Value, if_true: Arm, if_false: Arm) -> Value:
        return cast(Value, self.branch(condition, if_true, if_false))

    def fork(
        self, arms: Sequence[Arm], terminator: "Callable[[list[Block]], Value]"
    ) -> Value | None:
        """Arms that need no block must all bring the same value."""
        start, scope, join = self.block, self.scope, Block("join")
        targets, incoming = [], []
        for arm in arms:
            if callable(arm):
                targets.append(self.new_block("arm"))
                self.enter(targets[-1], scope)
                incoming.append((arm(), self.block))
                self.emit(Branch(join))
            else:
                targets.append(join)
                incoming.append((arm, start))
        start.append(cast(Branch, terminator(targets)))
        self.enter(cast(Function, start.parent).append(join), scope)
        entries = [(value, block) for value, block in incoming if value is not None]
        if len(entries) < len(incoming):
            return None
        type = entries[0][0].type
        return self.emit(Phi(type, entries, flags=self.fast_math(type)))

    @contextmanager
    def loop(self) -> "Iterator[Loop]":
        """The body runs at least once, and ends with a call of `Loop.repeat_while`."""
        self.loops = True
        self._blur_chance /= 4  # What is left open in each round soon leaves too much to judge.
        loop = Loop(self, self.block, self.new_block("loop"))
        self.emit(Branch(loop.header))
        self.enter(loop.header, self.scope)
        yield loop

    @contextmanager
    def counted(
        self, count: Value, *, start: int = 0, hints: Sequence[MDTuple] = ()
    ) -> "Iterator[tuple[Loop, Value]]":
        """With an index from `start` up to `count`, which is greater and not negative."""
        with self.loop() as loop:
            index = loop.carried(self.number(count.type, start), "i")
            yield loop, index
            following = loop.carry(index, self.binary("add", index, 1, self.flags("add", 0.7)))
            test = self.icmp(self.pick(("ne", "ne", "ult", "slt")), following, count)
            loop.repeat_while(test, hints)

    def count(self, least: int, most: int, *, is_constant: bool = False) -> Value:
        type = self.pick((I64, I64, I32, I32, I16, I8))
        if is_constant or self.block.parent is not self.body:
            return ConstantInt(type, self.choices.between(least, most))
        return self.parameter(type, (least, most))

    @contextmanager
    def function(
        self,
        name: str,
        result: Type,
        parameters: Sequence[Type],
        *,
        internal: float = 0.8,
        vararg: bool = False,
    ) -> Iterator[Function]:
        """Add one, write in it, and come back."""
        outer = self.block, self.scope, self.leaves
        type = FunctionType(result, parameters, vararg)
        function = self.add_function(f"{name}{len(self.module.functions)}", type)
        function.linkage = Linkage.INTERNAL if self.chance(internal) else Linkage.EXTERNAL
        self.enter(function.append(Block("entry")), {})
        self.leaves = [self.offer(each) for each in function.arguments if each.type.primitive_bits]
        yield function
        self.block, self.scope, self.leaves = outer

    def call(self, function: Function, *arguments: Value) -> Call:
        return self.emit(Call(function.value_type, function, arguments))

    def intrinsic_without_types(
        self,
        name: str,
        *arguments: Value,
        result: Type = VOID,
        bundles: Sequence[OperandBundle] = (),
    ) -> Call:
        """Call `llvm.name`, which is not overloaded."""
        type = FunctionType(result, [each.type for each in arguments])
        return self.emit(
            Call(type, self.declared(f"llvm.{name}", type), arguments, bundles=bundles)
        )

    def assume(self, condition: Value = TRUE, bundles: Sequence[OperandBundle] = ()) -> None:
        self.intrinsic_without_types("assume", condition, bundles=bundles)

    def cast_to_generic(self, pointer: Value) -> Value:
        return self.cast("addrspacecast", pointer, self.pointer_type(I8))


class _Cursor(Writer):
    """Writes where the builder does, with the flags that its features allow."""

    def __init__(self, b: IdiomBuilder) -> None:
        super().__init__(b.choices, b.version)
        self._b, self.constants = b, Constants(b.choices)

    def add(self, op: InstructionT) -> InstructionT:
        b = self._b
        is_offered = op.type.primitive_bits and b.chance(0.2)
        return b.offer(b.emit(op)) if is_offered else b.emit(op)

    def value(self, type: Type, other_than: Value | None = None) -> Value:
        first = self._b.value(type)
        return self._b.value(type) if first is other_than else first

    def declared(self, name: str, type: FunctionType) -> Function:
        return self._b.declared(name, type)

    def flagged(self, op: InstructionT) -> InstructionT:
        b = self._b
        if flags := self.possible_flags(op):
            is_fast = flags[0] in FAST_MATH_FLAGS
            op.flags = b.fast_math(DOUBLE) if is_fast else b.some_flags(op.opcode)
        if isinstance(op, Call) and op.type.primitive_bits and b.uses("flags", 0.3):
            annotate_result(op, guessed_facts(b, op.type), b.version, b.node)
        return self.add(op)


class Loop:
    def __init__(self, b: IdiomBuilder, preheader: Block, header: Block) -> None:
        self._b = b
        self.preheader = preheader
        self.header = header
        self._next: dict[Phi, Value] = {}

    def carried(self, initial: Value, name: str = "") -> Phi:
        """A phi in the header. `initial` must be defined before the loop."""
        phi = Phi(initial.type, [(initial, self.preheader)], name=name)
        return self.header.insert(phi, self.header.first_non_phi)

    def carry(self, phi: Phi, value: Value) -> Value:
        self._next[phi] = value
        return value

    def repeat_while(self, condition: Value, hints: Sequence[MDTuple] = ()) -> None:
        b, after = self._b, self._b.new_block("after")
        for phi, value in self._next.items():
            phi.add_incoming(value, b.block)
        branch = b.emit(CondBranch(condition, self.header, after))
        if hints:
            branch.attachments["llvm.loop"] = identity = MDTuple(distinct=True)
            identity.operands += [identity, *hints]
        b.enter(after, b.scope)
