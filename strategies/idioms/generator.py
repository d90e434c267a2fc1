"""A function that is a few idioms, and inputs for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from llconform.cases.exec.values import AnyInput, stored
from llconform.reference.ir.execution import Environment
from llconform.reference.ir.model import (
    VOID,
    AttributeList,
    AttributeSet,
    Function,
    FunctionType,
    Module,
    Return,
    Value,
)
from llconform.reference.ir.model.attributes import AttributeValue
from llconform.strategies.choices import Choices
from llconform.strategies.idioms.builder import IdiomBuilder
from llconform.strategies.idioms.parameters import Array, InputDrawer, Parameter
from llconform.strategies.idioms.table import IDIOMS
from llconform.strategies.programs import Options, memory
from llconform.strategies.programs.annotations import annotate_argument, guessed_facts

#: How often a function may use each feature, if not always.
_CHANCES: Final = {
    "vector": 0.3,
    "odd-integer": 0.3,
    "wide-integer": 0.08,
    "exotic-float": 0.1,
    "volatile": 0.1,
    "external-call": 0.5,
    "flags": 0.9,
    "poison": 0.8,
}
#: For a function without a loop or memory, for one with memory, and for one with a loop.
_INPUTS: Final = (12, 6, 4)
_INDEFINITE_SHARE: Final = 0.2


@dataclass(frozen=True)
class IdiomFunction:
    function: Function
    builder: IdiomBuilder

    @property
    def parameters(self) -> Sequence[Parameter]:
        return self.builder.parameters

    def inputs(self) -> tuple[AnyInput, ...]:
        """It may be undefined on any of them."""
        b = self.builder
        drawer = InputDrawer(
            b.choices, b.layout, b.parameters, b.writer.constants, 0.97 if b.loops else 0.25
        )
        has_arrays = any(isinstance(each, Array) for each in b.parameters)
        # Only objects that have addresses can be compared, or be seen to be misaligned.
        is_placed = has_arrays or any(not it.name.startswith("sink") for it in b.module.variables)
        inputs = []
        for number in b.choices.each(range(_INPUTS[2 if b.loops else has_arrays])):
            arguments = drawer.draw(is_definite=not (number and b.chance(_INDEFINITE_SHARE)))
            seed = b.choices.between(1, 99) if is_placed and (b.loops or number % 2) else 0
            inputs.append(stored(arguments, Environment(seed, vscale=b.options.vscale or 1)))
        return tuple(dict.fromkeys(inputs))


def generate_idioms(
    choices: Choices, options: Options, names: Sequence[str], module: Module | None = None
) -> IdiomFunction:
    """Add `options.entry` to the module, or to a new one. It returns the last idiom's value.

    Idioms follow `options.features` where they have a choice, and otherwise use what they need.
    """
    with choices.part():
        features = options.features - _CHANCES.keys()
        features |= options.features.intersection(choices.by_chance(_CHANCES))
        b = IdiomBuilder(choices, options, features, module)
    result: Value | None = None
    for name in choices.deletable(names, least=1):
        if result is not None:
            memory.sink(b, result)
        result = IDIOMS[name](b)
    b.emit(Return(result))
    type = FunctionType(result.type if result else VOID, [each.value.type for each in b.parameters])
    # It lets passes reason from the callers down. Within a program it would bind declared callees.
    promises = AttributeSet(dict.fromkeys(["norecurse"] * (b.chance(0.7) and module is None)))
    function = b.add_function(options.entry, type, AttributeList(promises))
    function.attachments = b.body.attachments
    for block in b.body.blocks:
        block.move_to(function)
    for parameter, argument in zip(b.parameters, function.arguments, strict=True):
        parameter.value.replace_all_uses_with(argument)
        with choices.part():
            annotate_argument(function, argument.index, _facts(b, parameter), b.version)
    return IdiomFunction(function, b)


def _facts(b: IdiomBuilder, parameter: Parameter) -> dict[str, AttributeValue]:
    """Those of an array hold on every input."""
    if isinstance(parameter, Array):
        size = parameter.count * b.layout.alloc_size(parameter.element)
        facts: dict[str, AttributeValue] = {"align": parameter.align, "nonnull": None}
        facts |= {"dereferenceable": size} if size else {}
        facts = {name: facts[name] for name in b.choices.subset(facts, 0.4)}
        return facts | dict.fromkeys(["noalias"] * (not parameter.may_overlap and b.chance(0.8)))
    guesses = not parameter.bounds and b.uses("flags", 0.06)
    facts = dict(guessed_facts(b, parameter.value.type)) if guesses else {}
    return facts | dict.fromkeys(["noundef"] * parameter.is_noundef)
