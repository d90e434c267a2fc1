"""Running a function without loops, memory or calls on a column of inputs, all paths at once."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, Final, NamedTuple

import numpy as np

from llconform.reference.ir.model import (
    VOID,
    Block,
    Call,
    CondBranch,
    ConstantFloat,
    ConstantInt,
    Function,
    Instruction,
    IntType,
    Phi,
    Poison,
    Switch,
    Type,
    Value,
)
from llconform.reference.ir.model.attributes import AttributeList, AttributeSet, IntRange
from llconform.strategies.inputs.screen.kernels import (
    FLOAT_FORMATS,
    KERNELS,
    Column,
    Mask,
    floats,
    ones,
    sign_bit,
)

_WIDEST: Final = 64
_OF_VALUES: Final = frozenset(("noundef", "range", "signext", "zeroext", "inreg"))
#: Function attributes that code without loops, memory or calls cannot break.
_OF_FUNCTIONS: Final = frozenset(
    """alwaysinline cold hot inlinehint memory minsize mustprogress nocallback nofree noinline
    norecurse nosync nounwind optnone optsize readnone readonly ssp sspstrong uwtable
    willreturn""".split()  # noqa: SIM905
)
_DIVISIONS: Final = ("udiv", "sdiv", "urem", "srem")
_FLOAT_ARITHMETIC: Final = ("fadd", "fsub", "fmul", "fdiv")


class Unscreenable(Exception):
    """The function has something that only the interpreter knows."""


class Values(NamedTuple):
    bits: Column
    poison: Mask


class ColumnRun:
    """Where an input is `open`, the run made a choice, and nothing else here holds for it."""

    def __init__(self, function: Function, arguments: Sequence[Values], count: int) -> None:
        self._count = count
        self.undefined, self.open = self._mask(False), self._mask(False)
        self.result = self._constant(0)
        self._values: dict[Value, Values] = {}
        self._edges: dict[Block, dict[Block, Mask]] = {block: {} for block in function}
        self._active = self._mask(True)
        self._function = function
        _check_attributes(function.attributes)
        if any("math" in key for key in function.attributes.function.strings):
            raise Unscreenable
        for parameter, values in zip(function.arguments, arguments, strict=True):
            self._values[parameter] = self._kept(parameter.attributes, values)
        with np.errstate(all="ignore"):
            for block in _in_order(function):
                if block is function.entry or self._edges[block]:
                    self._run(block)

    def _mask(self, value: bool) -> Mask:
        return np.full(self._count, value)

    def _constant(self, bits: int, *, poison: bool = False) -> Values:
        return Values(np.full(self._count, bits, np.uint64), self._mask(poison))

    def _value(self, value: Value) -> Values:
        check_type(value.type)
        match value:
            case ConstantInt():
                return self._constant(value.value)
            case ConstantFloat():
                return self._constant(value.bits)
            case Poison():
                return self._constant(0, poison=True)
        if value not in self._values:
            raise Unscreenable
        return self._values[value]

    def _undefined_where(self, mask: Any) -> None:
        self.undefined |= self._active & mask

    def _open_where(self, mask: Any) -> None:
        self.open |= self._active & mask & ~self.undefined

    def _kept(self, attributes: AttributeSet, values: Values) -> Values:
        bits, poison = values
        if isinstance(bounds := attributes.keywords.get("range"), IntRange):
            mask = int(ones(bounds.type))
            offset = (bits - np.uint64(bounds.lower & mask)) & np.uint64(mask)
            poison = poison | (offset >= np.uint64((bounds.upper - bounds.lower) & mask))
        if "noundef" in attributes:
            self._undefined_where(poison)
        return Values(bits, poison)

    def _run(self, block: Block) -> None:
        if entering := self._edges[block]:
            self._active = np.logical_or.reduce(list(entering.values()))
        for op in block:
            if op.attachments.keys() - {"prof", "unpredictable", "dbg"}:
                raise Unscreenable
            if op.is_terminator:
                self._leave(block, op)
            else:
                if op.type is not VOID:
                    check_type(op.type)
                self._values[op] = self._result(op, entering)

    def _result(self, op: Instruction, entering: dict[Block, Mask]) -> Values:
        if isinstance(op, Call):
            return self._call(op)
        if isinstance(op, Phi):
            result = self._constant(0)
            for block, taken in entering.items():
                result = _either(taken, self._value(op.value_for(block)), result)
            return _without_flags(op, result)
        operands = [self._value(each) for each in op.operands]
        if op.opcode == "select":
            condition, if_true, if_false = operands
            bits, poison = _either(condition.bits != 0, if_true, if_false)
            return _without_flags(op, Values(bits, poison | condition.poison))
        if op.opcode == "freeze":
            self._open_where(operands[0].poison)
            return Values(operands[0].bits, self._mask(False))
        if op.opcode in _DIVISIONS:
            self._check_division(op, *operands)
        result = _strict(op.opcode, op, operands)
        if op.opcode in _FLOAT_ARITHMETIC:
            self._open_where(np.isnan(floats(op.type, result.bits)) & ~result.poison)
        return result

    def _check_division(self, op: Instruction, a: Values, b: Values) -> None:
        self._undefined_where(b.poison | (b.bits == 0))
        if op.opcode[0] == "s":
            self._open_where((b.bits == ones(op.type)) & a.poison)
            self._undefined_where((b.bits == ones(op.type)) & (a.bits == sign_bit(op.type)))

    def _call(self, op: Call) -> Values:
        callee = op.callee
        if not isinstance(callee, Function) or op.bundles or op.calling_convention:
            raise Unscreenable
        _check_attributes(op.attributes)
        operands = [
            self._kept(op.attributes.parameter(index), self._value(argument))
            for index, argument in enumerate(op.arguments)
        ]
        if callee.name == "llvm.assume":
            self._undefined_where(operands[0].poison | (operands[0].bits == 0))
            return self._constant(0)
        name = next((name for name in KERNELS if callee.name.startswith(f"{name}.")), "")
        if not callee.is_intrinsic or callee.value_type is not op.function_type:
            raise Unscreenable
        return self._kept(op.attributes.result, _strict(name, op, operands))

    def _leave(self, block: Block, op: Instruction) -> None:
        def take(successor: Block, where: Any) -> None:
            edges = self._edges[successor]
            edges[block] = edges.get(block, False) | (self._active & where)

        if isinstance(op, (CondBranch, Switch)):
            bits, poison = self._value(op.condition)
            self._undefined_where(poison)
            if isinstance(op, CondBranch):
                default, cases = op.if_false, [(1, op.if_true)]
            else:
                default, cases = op.default, [(case.value, to) for case, to in op.cases]
            for value, successor in cases:
                take(successor, bits == np.uint64(value))
            take(default, ~np.isin(bits, np.array([value for value, _ in cases], np.uint64)))
        elif op.opcode == "br":
            take(op.successors[0], True)
        elif op.opcode == "unreachable":
            self._undefined_where(True)
        elif op.opcode != "ret":
            raise Unscreenable
        elif op.operands:
            returned = self._kept(self._function.attributes.result, self._value(op.operands[0]))
            self.result = _either(self._active, returned, self.result)


def check_type(type: Type) -> None:
    if not (type in FLOAT_FORMATS or (isinstance(type, IntType) and type.bits <= _WIDEST)):
        raise Unscreenable


def _check_attributes(attributes: AttributeList) -> None:
    if attributes.function.keywords.keys() - _OF_FUNCTIONS or any(
        each.keywords.keys() - _OF_VALUES for each in (attributes.result, *attributes.parameters)
    ):
        raise Unscreenable


def _in_order(function: Function) -> list[Block]:
    """Each block before its successors."""
    graph = {block: list(block)[-1].successors for block in function}
    try:
        return list(TopologicalSorter(graph).static_order())[::-1]
    except CycleError:
        raise Unscreenable from None


def _either(condition: Mask, if_true: Values, if_false: Values) -> Values:
    return Values(*(np.where(condition, *pair) for pair in zip(if_true, if_false, strict=True)))


def _without_flags(op: Instruction, values: Values) -> Values:
    """Fast-math flags are left to the interpreter."""
    if op.flags:
        raise Unscreenable
    return values


def _strict(name: str, op: Instruction, operands: Sequence[Values]) -> Values:
    if name not in KERNELS or (op.flags and op.operands[0].type in FLOAT_FORMATS):
        raise Unscreenable
    bits, poison = KERNELS[name](op, *(each.bits for each in operands))
    return Values(bits, np.logical_or.reduce([each.poison for each in operands]) | poison)
