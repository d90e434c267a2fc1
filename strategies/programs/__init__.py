"""Programs that can be run: `programs` is the Hypothesis strategy for `generate_program`.

`generator` lays out a module and `bodies` writes each function over a graph, as `plan` says it
will terminate. What a block computes comes from the table in `recipes`, which the modules
`integers`, `floats`, `elements`, `accesses` and `calls` fill.
"""

from typing import TYPE_CHECKING

from llconform.cases.exec import ENTRY
from llconform.cases.exec.features import PROGRAM_FEATURES
from llconform.reference.ir.printer import print_module
from llconform.strategies.choices import strategy
from llconform.strategies.programs import accesses, calls, elements, floats, integers  # noqa: F401
from llconform.strategies.programs.generator import Program, generate_program
from llconform.strategies.programs.nests import loop_nest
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
    """Modules whose `@main` terminates, each with inputs on which it is nearly always defined."""
    drawn = strategy(lambda choices: generate_program(choices, options))
    return shown(drawn, lambda program: print_module(program.module, options.version))
