"""Modules as plain data, for builders."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Final

from llconform.cases.build import VOCABULARY, BuildCase
from llconform.cases.build.features import (
    INTERFACE_FEATURES,
    LANGUAGE_FEATURES,
    default_alignment,
    is_foldable,
    is_indirect_call,
)
from llconform.cases.build.from_model import Indescribable
from llconform.cases.case import NEWEST_LLVM
from llconform.cases.declaration import Support
from llconform.cases.ir_text import FEATURES
from llconform.reference.ir import model as ir
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.reader import read_module
from llconform.strategies.arguments import checked_names
from llconform.strategies.choices import Choices, strategy
from llconform.strategies.feature_examples import examples
from llconform.strategies.gep.addresses import gep_case
from llconform.strategies.gep.context import GepContext
from llconform.strategies.ir import generate_module

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = ["BUILD_FEATURES", "build_cases", "generate_build_case"]

BUILD_FEATURES: Final = VOCABULARY.features
_ATTEMPTS: Final = 300


def generate_build_case(
    choices: Choices,
    *,
    min_size: int = 1,
    max_size: int = 40,
    features: Collection[str] = BUILD_FEATURES,
    require: Collection[str] = (),
    version: int = NEWEST_LLVM,
) -> BuildCase:
    """A valid module with some of `features`, and everything in `require` with what that needs."""
    for names in (features, require):
        checked_names("features", names, BUILD_FEATURES)
    allowed = {*features, *require}
    stressed = [
        need
        for name in require
        for need in (
            INTERFACE_FEATURES[name].needs.split() if name in INTERFACE_FEATURES else [name]
        )
    ]

    def attempt(choices: Choices) -> BuildCase | None:
        module = generate_module(
            choices,
            min_size=min_size,
            max_size=max_size,
            features=LANGUAGE_FEATURES.keys() & {*allowed, "splat"},
            require=stressed,
            version=version,
        )
        _keep_to(allowed, module, version)
        with suppress(Indescribable):
            case = BuildCase.of(module, version)
            is_too_rich = "foldable" in case.features() - allowed
            if case.features().issuperset(require) and not is_too_rich:
                return case
        return None

    if (case := choices.retry(_ATTEMPTS, attempt)) is not None:
        return case
    raise ValueError(f"{max_size} instructions are too few for {', '.join(sorted(require))}")


def build_cases(
    *,
    min_size: int = 1,
    max_size: int = 40,
    features: Collection[str] = BUILD_FEATURES,
    require: Collection[str] = (),
    version: int = NEWEST_LLVM,
) -> "SearchStrategy[BuildCase]":
    """As `generate_build_case` makes them. `module` is the data, and `ir()` its right text."""
    sized = partial(generate_build_case, min_size=min_size, max_size=max_size)
    return strategy(partial(sized, features=features, require=require, version=version))


@lru_cache(maxsize=8)
def examples_by_feature(support: Support) -> dict[str, list[BuildCase]]:
    """The feature examples that the data can hold, under the feature that each is about."""
    found, version = defaultdict(list), support.releases[0]
    for feature, _, _, module in examples(version):
        feature = "vector" if feature == "splat" else feature  # The data has only its elements.
        if feature != "bare" and feature not in support.features:
            continue
        with suppress(Indescribable):
            case = BuildCase.of(module, version)
            features = case.features()
            if features & FEATURES.keys() <= LANGUAGE_FEATURES.keys() and support.covers(case):
                found[next((it for it in INTERFACE_FEATURES if it in features), feature)].append(
                    case
                )
    return dict(found)


def _keep_to(allowed: Collection[str], module: ir.Module, version: int) -> None:
    """Mend or remove the instructions that have other `INTERFACE_FEATURES`."""
    layout = DataLayout.parse(module.data_layout, version)
    for function in module.functions:
        for each in list(function.instructions()):
            if isinstance(each, ir.CmpXchg) and "weak-cmpxchg" not in allowed:
                each.weak = False
            if isinstance(each, ir.CmpXchg | ir.AtomicRMW) and "atomic-alignment" not in allowed:
                each.align = default_alignment(each, layout)
            if "indirect-call" not in allowed and is_indirect_call(each) and not each.is_terminator:
                _remove(each)
        while "foldable" not in allowed and (
            foldable := list(filter(is_foldable, function.instructions()))
        ):
            for each in foldable:
                _unfold(each, function)


def _remove(instruction: ir.Instruction) -> None:
    if instruction.use_count:
        instruction.replace_all_uses_with(ir.null_value(instruction.type))
    instruction.erase()


def _unfold(instruction: ir.Instruction, function: ir.Function) -> None:
    """Take its first operand from a new argument, if nothing depends on the signature."""
    operand, signature = instruction.operands[0], function.function_type
    is_idle = isinstance(instruction, ir.Cast) and operand.type is instruction.type
    if (
        is_idle
        or function.use_count
        or function.attributes != ir.EMPTY_ATTRIBUTE_LIST
        or function.calling_convention
    ):
        _remove(instruction)
        return
    argument = ir.Argument(operand.type, function, len(function.arguments))
    function.arguments = (*function.arguments, argument)
    function.value_type = ir.FunctionType(
        signature.result, (*signature.parameters, operand.type), signature.vararg
    )
    instruction.set_operand(0, argument)


def address_case(choices: Choices, features: Collection[str], version: int) -> BuildCase:
    """A function that returns a getelementptr, so that a builder must know the result's type."""
    shapes = ("variable-index", "narrow-index", "negative-index", "no-indices")
    vectors = ("vector-index", "vector-of-pointers", "lane-index") if "vector" in features else ()
    context = GepContext(choices, {*features, *shapes, *vectors}, version)
    module = read_module(gep_case(context, max_size=5).meant_for(version).ir(), version)
    (function,) = module.functions
    address, end = function.entry
    address.name = ""
    for argument in function.arguments:
        argument.name = ""
    end.erase()
    function.entry.append(ir.Return(address))
    function.value_type = ir.FunctionType(address.type, function.function_type.parameters)
    return BuildCase.of(module, version)
