"""Strategies for getelementptr. Each value's `ir()` is a module that holds the instruction."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Final, TypeVar

from llconform.cases.case import NEWEST_LLVM
from llconform.cases.gep import VOCABULARY
from llconform.cases.gep.addresses import GepCase, OffsetCase
from llconform.strategies.arguments import check_version, checked_names
from llconform.strategies.choices import strategy
from llconform.strategies.gep.addresses import gep_case, offset_case
from llconform.strategies.gep.context import GepContext

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = ["GEP_FEATURES", "constant_geps", "geps"]

GEP_FEATURES: Final = VOCABULARY.features
_Gep = TypeVar("_Gep", bound=GepCase)


def geps(
    *, max_size: int = 10, features: Collection[str] = GEP_FEATURES, version: int = NEWEST_LLVM
) -> "SearchStrategy[GepCase]":
    """Well-typed getelementptrs of LLVM `version`, with scalars, vectors and variables.

    `result_type` and `indexed_type` are the right answers. `max_size` is about how many types the
    source type is made of; from 10 on, a few are far wider or deeper.
    """
    return _strategy(lambda context: gep_case(context, max_size), features, version)


def constant_geps(
    *, max_size: int = 10, features: Collection[str] = GEP_FEATURES, version: int = NEWEST_LLVM
) -> "SearchStrategy[OffsetCase]":
    """Getelementptrs with constant indices, each with a `data_layout` and the right `offset`."""
    return _strategy(lambda context: offset_case(context, max_size=max_size), features, version)


def _strategy(
    generate: Callable[[GepContext], _Gep], features: Collection[str], version: int
) -> "SearchStrategy[_Gep]":
    checked_names("getelementptr features", features, GEP_FEATURES)
    check_version(version)
    unwanted = set(GEP_FEATURES) - set(features)
    cases = strategy(lambda choices: generate(GepContext(choices, features, version)))
    # Some features, such as wrap-around, can come about by chance.
    return cases.filter(lambda case: unwanted.isdisjoint(case.features())).map(
        lambda case: case.meant_for(version)
    )
