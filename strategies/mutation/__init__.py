"""Mutants of existing IR, and of small generated patterns: `mutants` is the Hypothesis strategy.

`excerpts` reads a few functions of a seed at a time, and `patterns` writes new ones from peepholes,
`function_shapes`, `regions` and `accesses`. A `Bundle` copies or writes a function into its module,
has `operators` change it through an `Editor`, and keeps it if the verifier does.
"""

from typing import TYPE_CHECKING, cast

from llconform.cases.case import NEWEST_LLVM
from llconform.cases.seeds import Seed
from llconform.strategies.choices import strategy
from llconform.strategies.mutation.pieces import Piece, has_mutable_function, mutant, pieces
from llconform.strategies.showing import shown

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = ["Piece", "mutant", "mutants", "pieces"]


def mutants(*seeds: str, version: int = NEWEST_LLVM) -> "SearchStrategy[Piece]":
    """Valid mutants of the functions in these modules' texts, or with none, of small patterns.

    Raises ValueError if there are texts, and no function in them can be mutated.
    """
    given = [Seed(text) for text in seeds]
    if given and not any(has_mutable_function(each, version) for each in given):
        raise ValueError(f"no function of the seeds is small, valid IR of LLVM {version}")
    drawn = strategy(lambda choices: mutant(choices, version, given)).filter(bool)
    return shown(cast("SearchStrategy[Piece]", drawn), lambda piece: piece.text)
