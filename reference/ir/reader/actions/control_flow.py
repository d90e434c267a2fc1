"""Branches and exception handling."""

from llconform.reference.ir.model.blocks import Block
from llconform.reference.ir.model.constants import ConstantInt
from llconform.reference.ir.model.instructions import branches, exceptions
from llconform.reference.ir.model.instructions.base import Instruction
from llconform.reference.ir.model.types import TOKEN, ArrayType, Type
from llconform.reference.ir.model.values import Value
from llconform.reference.ir.reader.actions.calls import require_real_metadata
from llconform.reference.ir.reader.actions.constants import Untyped, as_block, as_constant, operand
from llconform.reference.ir.reader.actions.registry import action
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.tokens import Token, Word


@action
def ret(_: Reading, value: Value | None = None) -> Instruction:
    return branches.Return(value)


@action
def br(_: Reading, first: Value, if_true: Value | None, if_false: Value | None) -> Instruction:
    if if_true is None or if_false is None:
        return branches.Branch(as_block(first))
    return branches.CondBranch(first, as_block(if_true), as_block(if_false))


@action
def case(_: Reading, value: Value, target: Value) -> tuple[ConstantInt, Block]:
    if not isinstance(value, ConstantInt):
        raise InvalidError("a case must be a constant integer", rule="terminator.switch-case-type")
    return value, as_block(target)


@action
def switch(
    _: Reading, condition: Value, default: Value, cases: list[tuple[ConstantInt, Block]] | None
) -> Instruction:
    return branches.Switch(condition, as_block(default), cases or ())


@action
def targets(_: Reading, values: list[Value] | None) -> list[Block]:
    return list(map(as_block, values or ()))


@action
def indirectbr(_: Reading, address: Value, blocks: list[Block]) -> Instruction:
    return branches.IndirectBranch(address, blocks)


@action
def unreachable(_: Reading) -> Instruction:
    return branches.Unreachable()


@action
def clause(reading: Reading, keyword: Word, value: Value) -> Value:
    is_array, is_filter = isinstance(value.type, ArrayType), keyword.value == "filter"
    problem = "'filter' takes an array, and 'catch' anything else"
    require(is_array == is_filter or reading.version < 20, problem, keyword.position)
    return as_constant(value)


@action
def landingpad(
    _: Reading, type: Type, cleanup: Word | None, clauses: list[Value] | None
) -> Instruction:
    return exceptions.LandingPad(type, clauses or (), cleanup=cleanup is not None)


@action
def resume(_: Reading, value: Value) -> Instruction:
    return exceptions.Resume(value)


def _parent_pad(reading: Reading, written: Untyped, *, may_be_none: bool) -> Value:
    is_pad = isinstance(written, Token) and (
        written.type == "LOCAL_NAME" or (may_be_none and written.value == "none")
    )
    require(is_pad, f"expected a pad{' or none' * may_be_none} after 'within'")
    return operand(reading, TOKEN, written)


@action
def funclet_pad(
    reading: Reading, keyword: Word, parent: Untyped, arguments: list[Value] | None
) -> Instruction:
    require_real_metadata(arguments)
    pad = _parent_pad(reading, parent, may_be_none=keyword.value == "cleanuppad")
    return exceptions.FuncletPad(keyword.value, pad, arguments or ())


@action
def unwinding(_: Reading, target: Value | None = None) -> Block | None:
    return None if target is None else as_block(target)


@action
def catchswitch(
    reading: Reading, parent: Untyped, handlers: list[Value], unwind: Block | None
) -> Instruction:
    pad = _parent_pad(reading, parent, may_be_none=True)
    return exceptions.CatchSwitch(pad, map(as_block, handlers), unwind)


@action
def catchret(reading: Reading, pad: Untyped, target: Value) -> Instruction:
    return exceptions.CatchReturn(operand(reading, TOKEN, pad), as_block(target))


@action
def cleanupret(reading: Reading, pad: Untyped, unwind: Block | None) -> Instruction:
    return exceptions.CleanupReturn(operand(reading, TOKEN, pad), unwind)
