"""Strategies for programs of block API calls. The state machine is in `machine`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from llconform.cases.blocks import Program
from llconform.cases.blocks.program import FEATURES
from llconform.cases.case import NEWEST_LLVM
from llconform.strategies.blocks.generators import USUAL, mixed_program
from llconform.strategies.blocks.options import Options
from llconform.strategies.choices import strategy

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = ["programs"]


def programs(
    *,
    max_blocks: int = 100,
    max_name: int = 2048,
    features: Iterable[str] = tuple(FEATURES),
    lacks: Iterable[str] = (),
    version: int = NEWEST_LLVM,
) -> "SearchStrategy[Program]":
    """Programs over one to four functions that use `features`, less `lacks`, and end in queries.

    No step is undefined in that version of LLVM, and none meets a known bug of it.
    """
    options = Options.checked(features, lacks, max_blocks, max_name, version)
    return strategy(lambda choices: mixed_program(choices, options, USUAL))
