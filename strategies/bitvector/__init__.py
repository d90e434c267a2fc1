"""Strategies for bit vector programs. The state machine is in `machine`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from llconform.cases.bitvector import Program
from llconform.cases.bitvector.program import ELEMENT_SIZES, FEATURES
from llconform.reference.bitvector import MAX_BIT
from llconform.strategies.bitvector.generators import mixed_program
from llconform.strategies.bitvector.writer import Options
from llconform.strategies.choices import Choices, strategy

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = ["programs"]


def programs(
    *,
    max_steps: int = 200,
    max_bit: int = MAX_BIT,
    element_sizes: Sequence[int] = ELEMENT_SIZES,
    features: Iterable[str] = tuple(FEATURES),
    lacks: Iterable[str] = (),
) -> "SearchStrategy[Program]":
    """Programs over three or four vectors that use `set` and `features`, less `lacks`.

    They mean the same in every version of LLVM. `Program.modelled` has the right results.
    """
    if max_steps < 1:
        raise ValueError("max_steps must be at least 1")
    options = Options.checked(features, lacks, max_bit, element_sizes)

    def generate(choices: Choices) -> Program:
        program = mixed_program(choices, options, max_operations=1 + max_steps // 5)
        # The end is what observes the vectors.
        return Program(program.element_size, program.vectors, program.steps[-max_steps:])

    return strategy(generate)
