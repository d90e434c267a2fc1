"""Functions of one operation, whose operands are their parameters."""

from collections.abc import Collection
from functools import partial
from typing import Final, NamedTuple

from llconform.cases.case import OLDEST_LLVM
from llconform.reference.ir.execution import Datum
from llconform.reference.ir.execution.values import filled
from llconform.reference.ir.model import (
    Compare,
    FloatType,
    FunctionType,
    Module,
    Return,
    Type,
    Value,
)
from llconform.reference.ir.model.opcodes import OPCODES
from llconform.strategies import numbers
from llconform.strategies.choices import Choices
from llconform.strategies.programs.builder import ProgramBuilder
from llconform.strategies.programs.options import Options
from llconform.strategies.programs.statements import STATEMENT_KINDS

#: How often the types and flags of an operation may have each feature.
_CHANCES: Final = {
    "flags": 0.4,
    "fast-math": 0.3,
    "vector": 0.6,
    "odd-integer": 0.6,
    "wide-integer": 0.6,
    "float": 0.3,
    "exotic-float": 0.5,
}


class SingleOperation(NamedTuple):
    module: Module
    #: On some of these it may give poison, or be undefined.
    inputs: list[list[Datum]]
    #: The oldest version of LLVM that has the operation and its flags.
    version: int


class _OperationBuilder(ProgramBuilder):
    guards = False

    def __init__(self, choices: Choices, options: Options, features: Collection[str]) -> None:
        super().__init__(choices, options, features, only_types=options.require)
        self.parameters: list[Value] = []

    def below(self, type: Type, bound: int) -> Value:
        parameter = self.value(type)
        self.ceilings[parameter] = bound - 1
        return parameter

    def value(self, type: Type) -> Value:
        self.parameters.append(Value(type))
        return self.parameters[-1]

    def operand(self, type: Type) -> Value:
        return (
            numbers.constant(self.choices, type) if self.choices.chance(0.1) else self.value(type)
        )


def generate_operation(choices: Choices, options: Options, name: str) -> SingleOperation | None:
    """None if the options rule it out. Its types have each feature that the options require.

    `name` is that of a statement that is an operation, and may end in a predicate: `icmp:slt`.
    """
    name, _, predicate = name.partition(":")
    row = STATEMENT_KINDS[name]
    if row.since > options.version or not row.needs <= options.features:
        return None
    chosen = set(choices.by_chance(_CHANCES))
    b = _OperationBuilder(choices, options, chosen & options.features | options.require | row.needs)
    with choices.part():
        result = row.write(b, name)
    assert result is not None
    if isinstance(result, Compare) and predicate:
        result.predicate = predicate
    types = [parameter.type for parameter in b.parameters]
    function = b.add_function(options.entry, FunctionType(result.type, types))
    function.append(b.block).append(Return(result))
    for placeholder, parameter in zip(b.parameters, function.arguments, strict=True):
        placeholder.replace_all_uses_with(parameter)

    flags = (OPCODES[op.opcode].flags[flag].first for op in b.block for flag in op.flags)
    inputs = [_input(b) for _ in choices.each(range(options.inputs))]
    corners = (
        (index, number)
        for index, type in enumerate(types)
        for number in numbers.extremes(type.scalar) * (type.scalar is type)
    )
    for input, (index, number) in zip(inputs[::2], corners, strict=False):
        input[index] = number
    return SingleOperation(b.module, inputs, max(OLDEST_LLVM, row.since, *flags))


def _input(b: _OperationBuilder) -> list[Datum]:
    """Often an operand is the one before it, or nearly: comparisons and sums turn on that."""
    values: list[Datum] = []
    choices = b.choices
    for index, parameter in enumerate(b.parameters):
        type, ceiling = parameter.type, b.ceilings.get(parameter)
        if ceiling is not None and not choices.chance(0.15):
            values.append(filled(type, partial(_up_to, choices, ceiling)))
        elif index == 2 and (factors := _floats(b, values)) and choices.chance(0.4):
            values.append(numbers.negated_product(*factors))
        elif index and b.parameters[index - 1].type is type and choices.chance(0.25):
            values.append(numbers.neighbour(choices, type, values[-1]))
        else:
            values.append(numbers.datum(choices, type))
    return values


def _floats(b: _OperationBuilder, values: list[Datum]) -> tuple[FloatType, int, int] | None:
    """The type and the first two values, if all the parameters are floats of one type."""
    match list({parameter.type for parameter in b.parameters}), values:
        case [FloatType() as type], [int(first), int(second)]:
            return type, first, second
    return None


def _up_to(choices: Choices, ceiling: int, _: Type) -> int:
    return choices.pick((ceiling, choices.below(ceiling + 1), choices.below(ceiling + 1)))
