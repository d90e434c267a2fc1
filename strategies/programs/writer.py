"""Appends instructions to a block, and knows which values and objects can be used there."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from llconform.cases.exec.outcomes import EXTERNAL
from llconform.reference.ir.execution.literals import as_constant
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import (
    FALSE,
    I1,
    I64,
    LAST_TYPED_POINTER_VERSION,
    NO_FLAGS,
    BinaryOp,
    Block,
    Call,
    Cast,
    Compare,
    Constant,
    FloatType,
    Function,
    FunctionType,
    Instruction,
    IntType,
    Module,
    PointerType,
    Select,
    Type,
    Value,
    VectorType,
    null_value,
)
from llconform.reference.ir.model.opcodes import INTEGER_PREDICATES, OPCODES
from llconform.strategies import numbers
from llconform.strategies.choices import Choices
from llconform.strategies.programs.options import Options
from llconform.strategies.programs.palette import Palette

InstructionT = TypeVar("InstructionT", bound=Instruction)


@dataclass(frozen=True, slots=True)
class Place:
    """A pointer to an initialised value of `type`."""

    pointer: Value
    type: Type
    align: int
    writable: bool = True
    #: It may only be indexed, loaded from and stored to.
    plain: bool = False

    @property
    def space(self) -> int:
        assert isinstance(self.pointer.type, PointerType)
        return self.pointer.type.address_space

    def at(self, pointer: Value) -> "Place":
        """The same bytes, through another pointer."""
        return replace(self, pointer=pointer)


@dataclass(slots=True)
class Scope:
    """What dominates the point of writing."""

    values: dict[Type, list[Value]] = field(default_factory=dict)
    places: list[Place] = field(default_factory=list)

    def copy(self) -> "Scope":
        return Scope({type: each.copy() for type, each in self.values.items()}, self.places.copy())


def mangled(type: Type) -> str:
    """A type as the names of intrinsics spell it."""
    if isinstance(type, VectorType):
        return f"v{type.count}{mangled(type.element)}"
    if isinstance(type, PointerType):
        return f"p{type.address_space}{mangled(type.pointee) if type.pointee else ''}"
    if isinstance(type, FloatType):
        return "bf16" if type.name == "bfloat" else f"f{type.bits}"
    return str(type)


class Writer:
    #: Whether operands are adjusted so that no input makes an operation undefined.
    guards = True

    def __init__(self, choices: Choices, options: Options, features: Collection[str]) -> None:
        self.choices = choices
        self.options = options
        self.features = features
        self.version = options.version
        self.typed = options.version <= LAST_TYPED_POINTER_VERSION
        self.layout = DataLayout.parse(options.data_layout, options.version)
        self.module = Module(data_layout=options.data_layout, triple=options.triple)
        self.palette = Palette(choices, features)
        # Like the features, these vary by program, so that no one opcode is in nearly all.
        self.sum_opcode = choices.pick(("add", "sub"))
        self.multiplies = choices.chance(0.6)
        self.masks = choices.chance(0.7)
        self._sign_extension = choices.pick((0, 0.5, 1))
        self.block = Block()
        self.scope = Scope()
        #: The functions that can be called.
        self.callees: list[Function] = []
        #: For integers that are known never to be negative, the greatest that each can be.
        self.ceilings: dict[Value, int] = {}

    def uses(self, feature: str, probability: float) -> bool:
        return feature in self.features and self.choices.chance(probability)

    def emit(self, instruction: InstructionT) -> InstructionT:
        return self.block.append(instruction)

    def offer(self, value: Value) -> Value:
        """Let later instructions use `value`."""
        self.scope.values.setdefault(value.type, []).append(value)
        return value

    def value(self, type: Type) -> Value:
        """A value that depends on the input if there is one, and preferably a recent one."""
        candidates = self.scope.values.get(type)
        if not candidates:
            return self._converted(type)
        if self.choices.chance(0.3 if candidates[-1].use_count else 0.8):
            return candidates[-1]
        return self.choices.pick(candidates)

    def operand(self, type: Type) -> Value:
        """A `value` or a constant."""
        return (
            numbers.constant(self.choices, type) if self.choices.chance(0.35) else self.value(type)
        )

    def _converted(self, type: Type) -> Value:
        sources = [each for each in self.palette.integers if each in self.scope.values]
        if not sources or not isinstance(type, (IntType, FloatType)):
            return numbers.constant(self.choices, type)
        source = self.value(self.choices.pick(sources))
        if type is I1:
            predicate = self.choices.pick(INTEGER_PREDICATES)
            return self.icmp(predicate, source, self.operand(source.type))
        if isinstance(type, FloatType):
            return self.offer(self.cast("sitofp", source, type))
        return self.offer(self.resized(source, type))

    def flags(self, opcode: str, probability: float = 0.35) -> frozenset[str]:
        """Some flags of the opcode. The choices made are the same for every version."""
        known = OPCODES[opcode].flags
        if "nnan" in known:
            wanted = ("nnan", "ninf", "nsz") if self.uses("fast-math", probability) else ()
            chosen = self.choices.subset(wanted)
        else:
            chosen = self.choices.subset(known if "flags" in self.features else (), probability)
        return frozenset(flag for flag in chosen if self.version in known[flag])

    def number(self, type: Type, number: int) -> Constant:
        return as_constant(type, number)

    def binary(
        self, opcode: str, left: Value, right: Value | int, flags: frozenset[str] = NO_FLAGS
    ) -> Value:
        right = self.number(left.type, right) if isinstance(right, int) else right
        return self.emit(BinaryOp(opcode, left, right, flags=flags))

    def icmp(self, predicate: str, left: Value, right: Value | int) -> Value:
        right = self.number(left.type, right) if isinstance(right, int) else right
        return self.emit(Compare("icmp", predicate, left, right))

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self.emit(Select(condition, if_true, if_false))

    def cast(self, opcode: str, value: Value, type: Type) -> Value:
        return value if value.type is type else self.emit(Cast(opcode, value, type))

    def resized(self, value: Value, type: Type) -> Value:
        """Truncated, or extended in either way."""
        signed = self.choices.chance(self._sign_extension)
        narrows = type.scalar.primitive_bits < value.type.scalar.primitive_bits
        return self.cast("trunc" if narrows else "sext" if signed else "zext", value, type)

    def below(self, type: Type, bound: int) -> Value:
        """An integer, or a vector of them, from 0 up to but not including `bound`."""
        value = self.value(type)
        if self.ceilings.get(value, bound) < bound:
            return value
        if self.uses("division", 0.5 * bool(bound & (bound - 1)) if self.masks else 1):
            return self.binary("urem", value, bound)
        return self.binary("and", value, (1 << (bound.bit_length() - 1)) - 1)

    def without_nan(self, value: Value) -> Value:
        """For uses that show a float's bits, which for NaN are the target's choice."""
        if not isinstance(value.type.scalar, FloatType) or isinstance(value, Constant):
            return value
        zero = null_value(value.type)
        return self.select(self.emit(Compare("fcmp", "ord", value, zero)), value, zero)

    def pointer_type(self, pointee: Type, space: int) -> PointerType:
        return PointerType(space, pointee if self.typed else None)

    def pointer_to(self, pointee: Type, place: Place) -> Value:
        """The place's pointer, with the type that LLVM 14 and earlier want for that pointee."""
        return self.cast("bitcast", place.pointer, self.pointer_type(pointee, place.space))

    def declared(self, name: str, result: Type, parameters: Sequence[Type]) -> Function:
        function = self.module.get(name)
        if isinstance(function, Function):
            return function
        type, space = FunctionType(result, parameters), self.layout.program_address_space
        return self.module.add(Function(name, type, address_space=space, typed=self.typed))

    def external(self) -> Function:
        return self.declared(EXTERNAL, I64, [I64])

    def intrinsic(
        self, name: str, result: Type, arguments: Sequence[Value], *overloads: Type
    ) -> Call:
        """Call `llvm.name`, overloaded on the given types or else on that of its first argument."""
        suffix = ".".join(map(mangled, overloads or [arguments[0].type]))
        callee = self.declared(f"llvm.{name}.{suffix}", result, [each.type for each in arguments])
        return self.emit(Call(callee.value_type, callee, arguments))

    def poison_request(self) -> Constant:
        """The flag of `llvm.abs` and the like that asks for poison on one operand."""
        return FALSE if self.guards else self.number(I1, self.choices.chance(0.5))
