"""Programs that can be run: `programs` is the Hypothesis strategy for `generate_program`.

`generator` lays out a module, and `function_body` writes each function over a graph, as
`termination` plans it. What a block computes comes from a table of statements, which `integers`,
`floats`, `vectors_and_aggregates`, `memory_statements` and `calls` fill.
"""

from typing import TYPE_CHECKING

from llconform.cases.exec import ENTRY
from llconform.cases.exec.features import PROGRAM_FEATURES
from llconform.reference.ir.printer import print_module
from llconform.strategies.choices import strategy
from llconform.strategies.programs import (  # noqa: F401
    calls,
    floats,
    integers,
    memory_statements,
    vectors_and_aggregates,
)
from llconform.strategies.programs.generator import Program, generate_program
from llconform.strategies.programs.loop_nests import loop_nest
from llconform.strategies.programs.options import Options
from llconform.strategies.showing import shown

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = [
    "ENTRY",
    "PROGRAM_FEATURES",
    "Options",
    "Program",
    "generate_program",
    "loop_nest",
    "programs",
]


def programs(options: Options = Options()) -> "SearchStrategy[Program]":  # noqa: B008
    """Modules whose entry function terminates, with inputs on which it is nearly always defined."""
    drawn = strategy(lambda choices: generate_program(choices, options))
    return shown(drawn, lambda program: print_module(program.module, options.version))
