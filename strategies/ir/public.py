"""The Hypothesis strategies, and the generators of single names and constants."""

from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING, cast

from llconform.cases.case import NEWEST_LLVM
from llconform.reference.ir.model import Constant, Function, Module, Type
from llconform.reference.ir.printer import print_module
from llconform.strategies.builder import Builder
from llconform.strategies.choices import Choices, strategy
from llconform.strategies.ir.constant_pool import ConstantPool
from llconform.strategies.ir.features import allowed_features
from llconform.strategies.ir.module import (
    EVERY_FEATURE,
    checked_features,
    generate_function,
    generate_module,
)
from llconform.strategies.ir.naming import name
from llconform.strategies.ir.type_pool import type_pool
from llconform.strategies.showing import shown
from llconform.strategies.types import TypeGenerator

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


def _builder(
    choices: Choices, features: Collection[str], version: int, density: float | None = None
) -> Builder:
    return Builder(
        choices, version, allowed_features(features, (), version).sample(choices, density)
    )


def generate_name(choices: Choices, *, features: Collection[str] = EVERY_FEATURE) -> str:
    """A name without its sigil or quotes. Bytes that are not UTF-8 are surrogate escapes."""
    return name(_builder(choices, features, NEWEST_LLVM, density=1))


def generate_constant(
    choices: Choices,
    type: Type | None = None,
    *,
    features: Collection[str] = EVERY_FEATURE,
    version: int = NEWEST_LLVM,
) -> Constant:
    """A constant that mentions no global: of `type`, or else of any sized type."""
    b = _builder(choices, features, version)
    with choices.part():
        generator = TypeGenerator(choices, features=b.features, version=version)
        type = type or b.pick(type_pool(b, generator).all)
    return ConstantPool(b).of(type)


def names(*, features: Collection[str] = EVERY_FEATURE) -> "SearchStrategy[str]":
    """Names for values and types, as `generate_name` makes them."""
    allowed_features(features, (), NEWEST_LLVM)
    return strategy(partial(generate_name, features=frozenset(features)))


def constants(
    type: Type | None = None,
    *,
    features: Collection[str] = EVERY_FEATURE,
    version: int = NEWEST_LLVM,
) -> "SearchStrategy[Constant]":
    """Constants, as `generate_constant` makes them."""
    allowed_features(features, (), version)
    return strategy(partial(generate_constant, type=type, features=features, version=version))


def functions(
    *,
    min_size: int = 1,
    max_size: int = 40,
    features: Collection[str] = EVERY_FEATURE,
    require: Collection[str] = (),
    version: int = NEWEST_LLVM,
) -> "SearchStrategy[Function]":
    """Valid functions, each in a module of its own, as `generate_function` makes them."""
    checked_features(min_size, max_size, features, require, version)
    sized = partial(generate_function, min_size=min_size, max_size=max_size)
    drawn = strategy(partial(sized, features=features, require=require, version=version))
    return shown(drawn, lambda function: print_module(cast(Module, function.parent), version))


def modules(
    *,
    min_size: int = 1,
    max_size: int = 40,
    features: Collection[str] = EVERY_FEATURE,
    require: Collection[str] = (),
    version: int = NEWEST_LLVM,
) -> "SearchStrategy[Module]":
    """Valid modules, as `generate_module` makes them."""
    checked_features(min_size, max_size, features, require, version)
    sized = partial(generate_module, min_size=min_size, max_size=max_size)
    drawn = strategy(partial(sized, features=features, require=require, version=version))
    return shown(drawn, lambda module: print_module(module, version))
