"""Ways to write valid instructions, with flags at random, wherever a subclass puts them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Final, TypeVar

from llconform.reference.ir.model import (
    I1,
    I32,
    NO_FLAGS,
    BinaryOp,
    Call,
    Cast,
    Compare,
    Constant,
    ConstantInt,
    FloatType,
    Function,
    FunctionType,
    Instruction,
    IntType,
    ModelError,
    Select,
    ShuffleVector,
    Type,
    Value,
)
from llconform.reference.ir.model.opcodes import (
    FAST_MATH_FLAGS,
    FLOAT_PREDICATES,
    INTEGER_PREDICATES,
    OPCODES,
)
from llconform.reference.ir.model.type_rules import cast_is_valid, operation_type
from llconform.reference.ir.verifier.signatures import intrinsic_named
from llconform.strategies.choices import Choices
from llconform.strategies.peepholes.constants import Constants, is_number

T = TypeVar("T")
InstructionT = TypeVar("InstructionT", bound=Instruction)
#: The other fast-math flags allow any close result, which leaves little to check.
_EXACT_MATH: Final = ("nnan", "ninf", "nsz")
_PREDICATES: Final = {"icmp": INTEGER_PREDICATES, "fcmp": FLOAT_PREDICATES}


@cache
def flags_of(opcode: str, version: int, *, is_float: bool) -> tuple[str, ...]:
    """Those that are worth adding to an instruction that works on floats, or does not."""
    known = [flag for flag, versions in OPCODES[opcode].flags.items() if version in versions]
    exact = _EXACT_MATH if is_float else ()
    return tuple(flag for flag in known if flag not in FAST_MATH_FLAGS or flag in exact)


@lru_cache(maxsize=4096)
def _intrinsic_name(name: str, type: FunctionType, version: int) -> str | None:
    intrinsic = intrinsic_named(f"llvm.{name}", version)
    return intrinsic.full_name(type) if intrinsic else None


def _is_well_typed(op: Instruction) -> bool:
    types = [each.type for each in op.operands]
    if isinstance(op, Cast):
        return cast_is_valid(op.opcode, types[0], op.type)
    if isinstance(op, Compare) and op.predicate not in _PREDICATES[op.opcode]:
        return False
    return (
        operation_type(op.opcode, [*types, I32] if isinstance(op, ShuffleVector) else types)
        is not None
    )


def set_flags(op: Instruction, flags: frozenset[str]) -> None:
    """`inbounds` implies `nusw`, which the model then leaves out."""
    op.flags = (flags - {"nusw"} if "inbounds" in flags else flags) or NO_FLAGS


class Writer(ABC):
    """What cannot be written here, or in this version, raises `ModelError`."""

    constants: Constants

    def __init__(self, choices: Choices, version: int) -> None:
        self.choices, self.version = choices, version
        #: How likely a new instruction is to get each flag.
        self.flag_rate = choices.pick((0.0, 0.15, 0.3, 0.5))

    @abstractmethod
    def add(self, op: InstructionT) -> InstructionT: ...

    @abstractmethod
    def value(self, type: Type, other_than: Value | None = None) -> Value:
        """One of the few that may be used here: most rewrites need the same value twice."""

    @abstractmethod
    def declared(self, name: str, type: FunctionType) -> Function: ...

    def one_of(self, options: Sequence[T]) -> T:
        if not options:
            raise ModelError("there is nothing to choose from")
        return self.choices.pick(options)

    def possible_flags(self, op: Instruction) -> tuple[str, ...]:
        type = op.operands[0].type if op.opcode == "fcmp" else op.type
        return flags_of(op.opcode, self.version, is_float=isinstance(type.scalar, FloatType))

    def flagged(self, op: InstructionT) -> InstructionT:
        """Add it, with flags at random."""
        if self.flag_rate and (flags := self.possible_flags(op)):
            set_flags(op, op.flags.union(self.choices.subset(flags, self.flag_rate)))
        return self.add(op)

    def checked(self, op: InstructionT) -> InstructionT:
        """As `flagged`, if its operands have types that it takes."""
        if not _is_well_typed(op):
            op.drop_operands()
            raise ModelError(f"{op.opcode} does not take such operands")
        return self.flagged(op)

    def operand(self, type: Type, other_than: Value | None = None) -> Value:
        """A value or a constant."""
        is_constant = is_number(type) and self.choices.chance(0.5)
        return self.constants.of(type) if is_constant else self.value(type, other_than)

    def number(self, like: Value, number: int) -> Constant:
        return self.constants.exactly(like.type, number)

    def binary(self, opcode: str, left: Value, right: Value | int) -> Value:
        right = self.number(left, right) if isinstance(right, int) else right
        return self.checked(BinaryOp(opcode, left, right))

    def compare(self, predicate: str, left: Value, right: Value | int) -> Value:
        right = self.number(left, right) if isinstance(right, int) else right
        opcode = "fcmp" if isinstance(left.type.scalar, FloatType) else "icmp"
        return self.checked(Compare(opcode, predicate, left, right))

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self.checked(Select(condition, if_true, if_false))

    def cast(self, opcode: str, value: Value, scalar: Type) -> Value:
        """To that type, or to a vector of it."""
        return self.checked(Cast(opcode, value, value.type.with_scalar(scalar)))

    def converted(self, value: Value, type: Type) -> Value:
        """A number as one of another type, or of that vector type's elements."""
        old, scalar, signed = value.type.scalar, type.scalar, self.choices.chance(0.5)
        if old is scalar:
            return value
        grows = scalar.primitive_bits > old.primitive_bits
        match isinstance(old, IntType), isinstance(scalar, IntType):
            case True, True:
                opcode = ("sext" if signed else "zext") if grows else "trunc"
            case False, False if old.primitive_bits == scalar.primitive_bits:
                opcode = "bitcast"
            case True, False:
                opcode = "sitofp" if signed else "uitofp"
            case False, True:
                opcode = "fptosi" if signed else "fptoui"
            case _:
                opcode = "fpext" if grows else "fptrunc"
        return self.cast(opcode, value, scalar)

    def intrinsic_function(self, name: str, type: FunctionType) -> Function:
        if (full_name := _intrinsic_name(name, type, self.version)) is None:
            raise ModelError(f"there is no llvm.{name} of this type")
        return self.declared(full_name, type)

    def intrinsic(self, name: str, *arguments: Value, result: Type | None = None) -> Call:
        """By default its result is of the type of its first argument."""
        type = FunctionType(result or arguments[0].type, [each.type for each in arguments])
        return self.flagged(Call(type, self.intrinsic_function(name, type), arguments))

    def boolean(self) -> Constant:
        return ConstantInt(I1, self.choices.below(2))
