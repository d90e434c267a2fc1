"""Constant expressions. Most opcodes have stopped being allowed in them."""

from typing import NamedTuple

from llconform.reference.ir.model import type_rules
from llconform.reference.ir.model.constants import Constant, ConstantExpr, ConstantInt
from llconform.reference.ir.model.opcodes import OPCODES, Family
from llconform.reference.ir.model.types import I1, IntType, Type
from llconform.reference.ir.model.values import Value
from llconform.reference.ir.model.versions import since, until
from llconform.reference.ir.reader.actions.constants import as_constant, as_constants
from llconform.reference.ir.reader.actions.memory import require_gep_operands
from llconform.reference.ir.reader.actions.operations import (
    predicate_of,
    require_operand_count,
    shuffle_mask,
)
from llconform.reference.ir.reader.actions.registry import action
from llconform.reference.ir.reader.actions.scalars import flags_of, unsigned
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.folding import folded
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.tokens import Number, Word


class MarkedIndex(NamedTuple):
    """`inrange` before an index, until LLVM 18."""

    value: Value


def _opcode(reading: Reading, keyword: Word) -> str:
    what = f"'{keyword.value}' as a constant expression"
    reading.require_version(OPCODES[keyword.value].constant, what, keyword.position)
    return keyword.value


@action
def cast_expression(reading: Reading, keyword: Word, value: Value, type: Type) -> Constant:
    opcode = _opcode(reading, keyword)
    if not type_rules.cast_is_valid(opcode, value.type, type):
        raise InvalidError(
            f"cannot {opcode} '{value.type}' to '{type}'", keyword.position, rule="constant.cast"
        )
    return folded(ConstantExpr(opcode, type, [as_constant(value)]))


@action
def plain_expression(
    reading: Reading, keyword: Word, flags: list[Word] | None, values: list[Value]
) -> Constant:
    opcode, operands = _opcode(reading, keyword), as_constants(values)
    require_operand_count(opcode, operands)
    type = type_rules.operation_type(opcode, [operand.type for operand in operands])
    if type is None:
        raise InvalidError(f"invalid operands for '{opcode}'", keyword.position)
    if opcode == "shufflevector":
        mask = shuffle_mask(reading, operands[0].type, operands.pop())
        type = type_rules.shuffle_result_type(type, mask)
        return folded(ConstantExpr(opcode, type, operands, indices=mask))
    if OPCODES[opcode].family is not Family.INTEGER_BINARY or opcode == "or":
        require(flags is None, f"'{opcode}' has no flags as a constant", keyword.position)
    return folded(ConstantExpr(opcode, type, operands, flags=flags_of(reading, opcode, flags)))


@action
def compare_expression(
    reading: Reading, keyword: Word, predicate: Word, left: Value, right: Value
) -> Constant:
    opcode = _opcode(reading, keyword)
    fits = left.type is right.type and type_rules.takes_operands_of(opcode, left.type)
    require(fits, f"invalid operands for '{opcode}'", keyword.position)
    type, operands = left.type.with_scalar(I1), as_constants((left, right))
    return ConstantExpr(opcode, type, operands, predicate=predicate_of(opcode, predicate))


@action
def indexed_expression(
    reading: Reading, keyword: Word, values: list[Value], numbers: list[Number]
) -> Constant:
    opcode, indices = _opcode(reading, keyword), tuple(map(unsigned, numbers))
    require_operand_count(opcode, values)
    element = type_rules.extracted_type(values[0].type, indices)
    if element is None or (opcode == "insertvalue" and values[1].type is not element):
        raise InvalidError(f"invalid operands for '{opcode}'", keyword.position)
    type = element if opcode == "extractvalue" else values[0].type
    return ConstantExpr(opcode, type, as_constants(values), indices=indices)


@action
def in_range(reading: Reading, start: Number, end: Number) -> tuple[int, int]:
    reading.require_version(since(19), "'inrange' with offsets", start.position)
    return start.value, end.value


@action
def marked_index(reading: Reading, value: Value) -> MarkedIndex:
    reading.require_version(until(18), "'inrange' on an index")
    return MarkedIndex(value)


@action
def gep_expression(
    reading: Reading,
    flags: list[Word] | None,
    offsets: tuple[int, int] | None,
    source_type: Type,
    written: list[Value | MarkedIndex],
) -> Constant:
    marked = [place - 1 for place, each in enumerate(written) if isinstance(each, MarkedIndex)]
    require(len(marked) <= 1 and -1 not in marked, "'inrange' marks one index")
    operands = as_constants([each if isinstance(each, Value) else each.value for each in written])
    pointer, *indices = operands
    base = require_gep_operands(source_type, pointer, indices)
    if reading.version >= 22:
        require(not source_type.is_scalable, "a constant cannot index a scalable type")
    if offsets is not None:
        index_type = IntType(reading.layout.index_bits(base.address_space))
        start, end = [ConstantInt(index_type, offset).signed for offset in offsets]
        require(start < end, "'inrange' must end after it starts")
        offsets = start, end
    expression = ConstantExpr(
        "getelementptr",
        type_rules.gep_result_type(source_type, pointer, indices),
        operands,
        flags=flags_of(reading, "getelementptr", flags),
        source_type=source_type,
        in_range=marked[0] if marked else offsets,
    )
    return folded(expression)
