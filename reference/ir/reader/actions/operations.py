"""Instructions that compute a value from their operands alone."""

from collections.abc import Sequence
from typing import Final

from llconform.reference.ir.model.constants import Constant, ConstantInt, Poison, Undef
from llconform.reference.ir.model.instructions import operations
from llconform.reference.ir.model.instructions.base import Instruction
from llconform.reference.ir.model.opcodes import FLOAT_PREDICATES, INTEGER_PREDICATES, OPCODES
from llconform.reference.ir.model.type_rules import extracted_type
from llconform.reference.ir.model.types import I32, LABEL, Type, VectorType
from llconform.reference.ir.model.values import Value
from llconform.reference.ir.reader.actions.constants import Untyped, as_block, operand
from llconform.reference.ir.reader.actions.registry import action, gather
from llconform.reference.ir.reader.actions.scalars import flags_of, unsigned
from llconform.reference.ir.reader.actions.types import is_first_class
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.tokens import Number, Word

_OPERAND_COUNTS: Final = {
    **dict.fromkeys(("fneg", "extractvalue"), 1),
    **dict.fromkeys(("select", "insertelement", "shufflevector", "cmpxchg"), 3),
}

gather("incoming")


def require_operand_count(opcode: str, operands: Sequence[Value]) -> None:
    count = _OPERAND_COUNTS.get(opcode, 2)
    if len(operands) != count:
        raise InvalidError(f"'{opcode}' has {len(operands)} operands, and takes {count}")


def predicate_of(opcode: str, word: Word) -> str:
    if word.value not in (INTEGER_PREDICATES if opcode == "icmp" else FLOAT_PREDICATES):
        raise InvalidError(f"'{word.value}' is not a predicate of '{opcode}'", word.position)
    return word.value


def shuffle_mask(reading: Reading, source: Type, mask: Value) -> tuple[int, ...]:
    """The lanes that a mask picks from two vectors of the type `source`."""
    problem = "a shuffle takes two vectors, and a constant vector of i32 that numbers their lanes"
    if not (
        isinstance(source, VectorType)
        and isinstance(mask, Constant)
        and isinstance(mask.type, VectorType)
        and mask.type is VectorType(I32, mask.type.count, source.scalable)
    ):
        raise InvalidError(problem, rule="type.shuffle-mask")
    if not mask.operands:
        reading.imply(mask.type.count)
    lanes = []
    for lane in map(mask.element, range(mask.type.count)):
        if isinstance(lane, ConstantInt) and lane.value < 2 * source.count:
            lanes.append(lane.value)
        else:
            require(isinstance(lane, (Undef, Poison)), problem, rule="type.shuffle-mask")
            lanes.append(-1)
    return tuple(lanes)


@action
def unary(reading: Reading, keyword: Word, flags: list[Word] | None, value: Value) -> Instruction:
    return operations.UnaryOp(keyword.value, value, flags=flags_of(reading, keyword.value, flags))


@action
def binary(
    reading: Reading, keyword: Word, flags: list[Word] | None, left: Value, right: Untyped
) -> Instruction:
    opcode, second = keyword.value, operand(reading, left.type, right)
    return operations.BinaryOp(opcode, left, second, flags=flags_of(reading, opcode, flags))


@action
def compare(
    reading: Reading,
    keyword: Word,
    flags: list[Word] | None,
    word: Word,
    left: Value,
    right: Untyped,
) -> Instruction:
    opcode, second = keyword.value, operand(reading, left.type, right)
    predicate = predicate_of(opcode, word)
    return operations.Compare(
        opcode, predicate, left, second, flags=flags_of(reading, opcode, flags)
    )


@action
def cast(
    reading: Reading, keyword: Word, flags: list[Word] | None, value: Value, type: Type
) -> Instruction:
    opcode = keyword.value
    reading.require_version(OPCODES[opcode].versions, opcode, keyword.position)
    return operations.Cast(opcode, value, type, flags=flags_of(reading, opcode, flags))


@action
def positional(
    reading: Reading, keyword: Word, words: list[Word] | None, operands: list[Value]
) -> Instruction:
    flags = flags_of(reading, keyword.value, words)
    require_operand_count(keyword.value, operands)
    match keyword.value:
        case "select":
            return operations.Select(*operands, flags=flags)
        case "extractelement":
            return operations.ExtractElement(*operands)
        case "insertelement":
            return operations.InsertElement(*operands)
    left, right, mask = operands
    return operations.ShuffleVector(left, right, shuffle_mask(reading, left.type, mask))


@action
def indexed(_: Reading, keyword: Word, operands: list[Value], numbers: list[Number]) -> Instruction:
    require_operand_count(keyword.value, operands)
    indices = list(map(unsigned, numbers))
    if extracted_type(operands[0].type, indices) is None:
        problem = f"the indices select no part of '{operands[0].type}'"
        raise InvalidError(problem, numbers[0].position, rule="type.extracted-value")
    if keyword.value == "extractvalue":
        return operations.ExtractValue(operands[0], indices)
    return operations.InsertValue(operands[0], operands[1], indices)


@action
def phi(
    reading: Reading,
    flags: list[Word] | None,
    type: Type,
    entries: list[tuple[Untyped, Untyped]] | None,
) -> Instruction:
    if entries is None:
        require(reading.version >= 16, "a phi without entries needs LLVM 16 or later")
    if not is_first_class(reading, type):
        raise InvalidError(f"a phi cannot have type '{type}'")
    incoming = [
        (operand(reading, type, value), as_block(operand(reading, LABEL, block)))
        for value, block in entries or ()
    ]
    return operations.Phi(type, incoming, flags=flags_of(reading, "phi", flags))
