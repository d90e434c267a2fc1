"""Running a function without loops or memory on a column of inputs, all paths at once."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from graphlib import CycleError, TopologicalSorter
from types import SimpleNamespace
from typing import Any, Final, NamedTuple, cast

import numpy as np

from llconform.reference.ir.execution import RULES
from llconform.reference.ir.execution.dependencies import REWRITING_FLAGS
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import (
    VOID,
    Block,
    Call,
    CondBranch,
    Constant,
    ConstantFloat,
    ConstantInt,
    ExtractValue,
    Function,
    Instruction,
    IntType,
    Module,
    Phi,
    Poison,
    ShuffleVector,
    Switch,
    Type,
    Undef,
    Value,
)
from llconform.reference.ir.model.attributes import AttributeList, AttributeSet, IntRange
from llconform.reference.ir.verifier.signatures import intrinsic_named
from llconform.strategies.inputs.screen import lanes
from llconform.strategies.inputs.screen.float_kernels import (
    FLOAT_FORMATS,
    FLOAT_KERNELS,
    in_classes,
    is_infinite,
    is_nan,
    magnitude,
    to_integer,
)
from llconform.strategies.inputs.screen.kernels import KERNELS, Mask, ones, overflowing, sign_bit
from llconform.strategies.inputs.screen.values import (
    IS_OPEN,
    IS_POISON,
    Unscreenable,
    Values,
    either,
    in_any_lane,
    lanes_of,
)

_OF_VALUES: Final = frozenset(("noundef", "range", "nofpclass", "signext", "zeroext", "inreg"))
_HINTS: Final = frozenset(
    """alwaysinline cold hot inlinehint minsize noinline null_pointer_is_valid optnone optsize ssp
    sspstrong uwtable vscale_range""".split()  # noqa: SIM905
)
#: Function attributes that code without loops, memory or calls cannot break.
_OF_FUNCTIONS: Final = _HINTS.union(
    """memory mustprogress nocallback nofree norecurse nosync nounwind readnone readonly
    willreturn""".split()  # noqa: SIM905
)
_HARMLESS_METADATA: Final = frozenset(("prof", "unpredictable", "dbg"))
_DIVISIONS: Final = ("udiv", "sdiv", "urem", "srem")
_UNNAMED_LANES_ARE_POISON_SINCE: Final = 17
#: What an open operand may be in place of zero, so that a target that relies on zero stands out.
_ARBITRARY: Final = 0xD6E8FEB86659FD93
#: For each way in which a run can make its choices, the bits of `undef`.
WAYS: Final = (_ARBITRARY, 0, (1 << 64) - 1)


class ExternalCall(NamedTuple):
    """Of a declared function that takes numbers, gives nothing, and may do anything."""

    op: Call
    active: Mask
    arguments: list[Values]


class ColumnRun:
    """Where an input is `open`, a choice decides the path, and nothing else here holds for it."""

    def __init__(
        self,
        function: Function,
        arguments: Sequence[Values],
        count: int,
        version: int,
        way: int = 0,
    ) -> None:
        self._way = way
        self._count, self._function, self._version = count, function, version
        self.undefined = self.open = np.zeros(count, np.bool_)
        self.result: Values | None = None
        self.calls: list[ExternalCall] = []
        self.values: dict[Value, Values] = {}
        #: Where each block that has an edge into it runs.
        self.reached: dict[Block, Mask] = {}
        self._pairs: dict[Value, tuple[Values, Values]] = {}
        self._edges: dict[Block, dict[Block, Mask]] = {block: {} for block in function}
        self._active = ~self.open
        _check_attributes(function.attributes, _OF_FUNCTIONS)
        if any("math" in key for key in function.attributes.function.strings):
            raise Unscreenable
        with np.errstate(all="ignore"):
            for each, values in zip(function.arguments, arguments, strict=True):
                self.values[each] = self._kept(each.attributes, each.type, values)
            for block in _in_order(function):
                if block is function.first or self._edges[block]:
                    self._run(block)
        if self.calls:
            _check_attributes(function.attributes, _HINTS)

    def _value(self, value: Value) -> Values:
        if (found := self.values.get(value)) is None:
            if not isinstance(value, Constant):
                raise Unscreenable
            shape = lanes_of(value.type)
            parts = map(value.element, range(shape[0])) if shape else (value,)
            bits, states = zip(*(_constant(each, self._way) for each in parts), strict=True)
            found = self.values[value] = Values(
                np.array(bits, np.uint64).repeat(self._count).reshape(*shape, -1),
                np.array(states, np.uint8).repeat(self._count).reshape(*shape, -1),
            )
        return found

    def _undefined_where(self, mask: Any) -> None:
        self.undefined = self.undefined | self._active & in_any_lane(mask)

    def _needs_defined(self, values: Values) -> None:
        self._open_where(values.state >= IS_OPEN)
        self._undefined_where(values.state & IS_POISON != 0)

    def _open_where(self, mask: Any) -> None:
        self.open = self.open | self._active & in_any_lane(mask) & ~self.undefined

    def _kept(self, attributes: AttributeSet, type: Type, values: Values) -> Values:
        if not (keywords := attributes.keywords):
            return values
        if isinstance(bounds := keywords.get("range"), IntRange):
            mask = int(ones(bounds.type))
            offset = (values.bits - np.uint64(bounds.lower & mask)) & np.uint64(mask)
            size = np.uint64((bounds.upper - bounds.lower) & mask)
            values = values.marked(IS_POISON, offset >= size)
        if isinstance(classes := keywords.get("nofpclass"), int):
            values = values.marked(IS_POISON, in_classes(type, values.bits, classes))
        if "noundef" in keywords:
            self._needs_defined(values)
        return values

    def _run(self, block: Block) -> None:
        if entering := self._edges[block]:
            self._active = reduce(np.logical_or, entering.values())
        self.reached[block] = self._active
        for op in block:
            if op.attachments and op.attachments.keys() - _HARMLESS_METADATA:
                raise Unscreenable
            if op.is_terminator:
                self._leave(block, op)
            elif isinstance(op, Call):
                self._call(op)
            elif op.opcode == "store" and isinstance(op.operands[1], Poison):
                # InstCombine's mark for code that cannot be reached.
                if getattr(op, "volatile", False):
                    raise Unscreenable
                self._undefined_where(self._active)
            else:
                lanes_of(op.type)
                self.values[op] = self._with_signs(op, self._result(op, entering))

    def _with_signs(self, op: Instruction, result: Values) -> Values:
        """The other ways make a zero under `nsz` negative, or positive."""
        if not (self._way and "nsz" in op.flags and op.type.scalar in FLOAT_FORMATS):
            return result
        zero = sign_bit(op.type) * np.uint64(self._way - 1)
        return Values(np.where(magnitude(op.type, result.bits), result.bits, zero), result.state)

    def _result(self, op: Instruction, entering: dict[Block, Mask]) -> Values:
        opcode = op.opcode
        if isinstance(op, Phi):
            incoming = [(taken, self._value(op.value_for(x))) for x, taken in entering.items()]
            result = incoming[0][1]
            for taken, values in incoming[1:]:
                result = either(taken, values, result)
            return _under_flags(op.flags, op.type, result)
        if isinstance(op, ExtractValue) and op.aggregate in self._pairs:
            return self._pairs[op.aggregate][op.indices[0]]
        operands = [self._value(each) for each in op.operands]
        if opcode in _DIVISIONS:
            self._check_division(op, *operands)
        if opcode in KERNELS:
            return _strict(KERNELS[opcode](op, *[each.bits for each in operands]), operands)
        match opcode:
            case "select":
                condition, if_true, if_false = operands
                bits, state = either(condition.bits != 0, if_true, if_false)
                return _under_flags(op.flags, op.type, Values(bits, state | condition.state))
            case "freeze":
                is_free = operands[0].state != 0
                bits = operands[0].bits
                if self._way:
                    is_poison = operands[0].state & IS_POISON != 0
                    bits = np.where(is_poison, np.uint64(WAYS[self._way]) & ones(op.type), bits)
                return Values(bits, is_free.view(np.uint8) * np.uint8(IS_OPEN))
            case "fptosi" | "fptoui":
                return _strict(to_integer(op, operands[0].bits), operands)
            case "bitcast":
                layout = cast(Module, self._function.parent).data_layout
                is_big_endian = DataLayout.parse(layout, self._version).big_endian
                return lanes.bitcast(op, operands[0], is_big_endian=is_big_endian)
            case "extractelement":
                return lanes.extractelement(op, *operands)
            case "insertelement":
                return lanes.insertelement(op, *operands)
        if isinstance(op, ShuffleVector):
            is_poison = self._version >= _UNNAMED_LANES_ARE_POISON_SINCE
            return lanes.shufflevector(op, operands, IS_POISON if is_poison else IS_OPEN)
        return _on_floats(opcode, op, operands)

    def _check_division(self, op: Instruction, a: Values, b: Values) -> None:
        self._needs_defined(b)
        self._undefined_where(b.bits == 0)
        if op.opcode[0] == "s":
            self._open_where((b.bits == ones(op.type)) & (a.state != 0))
            self._undefined_where((b.bits == ones(op.type)) & (a.bits == sign_bit(op.type)))

    def _call(self, op: Call) -> None:
        callee = op.callee
        if not isinstance(callee, Function) or op.bundles or op.calling_convention:
            raise Unscreenable
        if callee.value_type is not op.function_type:
            raise Unscreenable
        _check_attributes(op.attributes, _OF_FUNCTIONS if callee.is_intrinsic else _HINTS)
        operands = [
            self._kept(op.attributes.parameter(index), argument.type, self._value(argument))
            for index, argument in enumerate(op.arguments)
        ]
        if not callee.is_intrinsic:
            if not (op.type is VOID and _may_do_anything(callee)):
                raise Unscreenable
            self.calls.append(ExternalCall(op, self._active, operands))
            return
        name = _intrinsic_name(callee.name, len(operands), self._version)
        if name == "llvm.assume":
            self._needs_defined(operands[0])
            self._undefined_where(operands[0].bits == 0)
        elif name.endswith(".with.overflow") and not op.attributes.result:
            bits, overflows = overflowing(
                name[5:9], op.operands[0].type, *(x.bits for x in operands)
            )
            flag = np.asarray(overflows).astype(np.uint64)
            self._pairs[op] = _strict((bits, False), operands), _strict((flag, False), operands)
        else:
            lanes_of(op.type)
            result = self._with_signs(op, _intrinsic(name, op, operands))
            self.values[op] = self._kept(op.attributes.result, op.type, result)

    def _leave(self, block: Block, op: Instruction) -> None:
        def take(successor: Block, where: Any) -> None:
            edges = self._edges[successor]
            edges[block] = edges.get(block, False) | (self._active & where)

        if isinstance(op, (CondBranch, Switch)):
            self._needs_defined(condition := self._value(op.condition))
            if isinstance(op, CondBranch):
                default, cases = op.if_false, [(1, op.if_true)]
            else:
                default, cases = op.default, [(case.value, to) for case, to in op.cases]
            others = self._active
            for number, successor in cases:
                take(successor, is_equal := condition.bits == np.uint64(number))
                others = others & ~is_equal
            take(default, others)
        elif op.opcode == "br":
            take(op.successors[0], True)
        elif op.opcode == "unreachable":
            self._undefined_where(self._active)
        elif op.opcode != "ret":
            raise Unscreenable
        elif op.operands:
            attributes, value = self._function.attributes.result, op.operands[0]
            returned = self._kept(attributes, value.type, self._value(value))
            self.result = either(self._active, returned, self.result) if self.result else returned


def _constant(lane: Value | None, way: int) -> tuple[int, int]:
    """Its bits and its state."""
    if isinstance(lane, ConstantInt):
        return lane.value, 0
    if isinstance(lane, ConstantFloat):
        return lane.bits, 0
    if isinstance(lane, Poison):
        return 0, IS_POISON
    if isinstance(lane, Undef):
        return WAYS[way] & int(ones(lane.type)), IS_OPEN
    raise Unscreenable


@lru_cache(maxsize=1024)
def _intrinsic_name(full_name: str, arguments: int, version: int) -> str:
    intrinsic = intrinsic_named(full_name, version)
    if intrinsic is None or len(intrinsic.parameters) != arguments:
        raise Unscreenable
    return f"llvm.{intrinsic.name}"


def _may_do_anything(callee: Function) -> bool:
    attributes = callee.attributes
    return (
        callee.is_declaration
        and not (callee.calling_convention or f"library.{callee.name}" in RULES)
        and callee.linkage == "external"
        and not any((attributes.function, attributes.result, *attributes.parameters))
    )


def _check_attributes(attributes: AttributeList, allowed: frozenset[str]) -> None:
    if not allowed.issuperset(attributes.function.keywords) or not all(
        _OF_VALUES.issuperset(each.keywords) for each in (attributes.result, *attributes.parameters)
    ):
        raise Unscreenable


def _in_order(function: Function) -> list[Block]:
    """Each block before its successors."""
    if function.first is function.last and not function.entry.successors:
        return [function.entry]
    graph = {block: block.successors for block in function}
    try:
        return list(TopologicalSorter(graph).static_order())[::-1]
    except CycleError:
        raise Unscreenable from None


def _strict(outcome: tuple[Any, Any], operands: Sequence[Values], mark: int = IS_POISON) -> Values:
    state = operands[0].state
    for each in operands[1:]:
        state = state | each.state
    return Values(outcome[0], state).marked(mark, outcome[1])


def _intrinsic(name: str, op: Call, operands: Sequence[Values]) -> Values:
    if name in KERNELS:
        return _strict(KERNELS[name](op, *[each.bits for each in operands]), operands)
    if name.endswith("vector.reverse"):
        return Values(operands[0].bits[::-1], operands[0].state[::-1])
    step = name.removeprefix("llvm.vector.reduce.")
    if kernel := KERNELS.get(step) or KERNELS.get(f"llvm.{step}"):
        plain = SimpleNamespace(type=op.type, flags=())
        bits = reduce(lambda a, b: kernel(plain, a, b)[0], operands[0].bits)
        return Values(bits, np.bitwise_or.reduce(operands[0].state))
    return _on_floats(name, op, operands)


def _on_floats(name: str, op: Instruction, operands: Sequence[Values]) -> Values:
    if name not in FLOAT_KERNELS:
        raise Unscreenable
    # To the others, the sign of a zero matters only if the result is a zero too.
    flags = op.flags if name in ("fdiv", "llvm.copysign", "llvm.is.fpclass") else op.flags - {"nsz"}
    seen = [_under_flags(flags, x.type, y) for x, y in zip(op.operands, operands, strict=False)]
    result = _strict(FLOAT_KERNELS[name](op, *[each.bits for each in seen]), seen, IS_OPEN)
    if "nneg" in op.flags:
        return result.marked(IS_POISON, seen[0].bits >= sign_bit(op.operands[0].type))
    is_inexact = not (isinstance(op.type.scalar, IntType) or REWRITING_FLAGS.isdisjoint(op.flags))
    return _under_flags(op.flags, op.type, result).marked(IS_OPEN, is_inexact)


def _under_flags(flags: frozenset[str], type: Type, values: Values) -> Values:
    """An operand or the result, under the instruction's fast-math flags."""
    if flags and type.scalar in FLOAT_FORMATS:
        if "nnan" in flags:
            values = values.marked(IS_POISON, is_nan(type, values.bits))
        if "ninf" in flags:
            values = values.marked(IS_POISON, is_infinite(type, values.bits))
        if "nsz" in flags:
            values = values.marked(IS_OPEN, magnitude(type, values.bits) == 0)
    return values
