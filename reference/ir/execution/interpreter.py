"""Running a function on an input, along every path that it could take."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Final

from llconform.reference.ir.execution import intrinsics, library, opcodes, rules  # noqa: F401
from llconform.reference.ir.execution.behaviour import Behaviour
from llconform.reference.ir.execution.inputs import (
    DEFAULT_ENVIRONMENT,
    Argument,
    Environment,
    WorkItem,
)
from llconform.reference.ir.execution.outside.world import World
from llconform.reference.ir.execution.program import Program, Rule
from llconform.reference.ir.execution.runs import Runs
from llconform.reference.ir.model import LATEST_VERSION, Function, Module

#: Importing `opcodes`, `intrinsics` and `library` has filled the table.
RULES: Final[Mapping[str, Rule]] = MappingProxyType(rules.RULES)
DEFAULT_FUEL: Final = 20_000


def run(
    module: Module,
    function: str,
    arguments: Sequence[Argument] = (),
    *,
    version: int = LATEST_VERSION,
    fuel: int = DEFAULT_FUEL,
    work_item: WorkItem = WorkItem(),  # noqa: B008
    rules: Mapping[str, Rule] = RULES,
    environment: Environment = DEFAULT_ENVIRONMENT,
) -> Behaviour:
    """What the named function of a valid module does, as that version of LLVM defines it.

    Each path may execute `fuel` instructions. `rules` can replace the meaning of some opcodes.
    Raises ValueError if the module does not define the function, or the arguments do not fit it.
    """
    entry = module.get(function)
    if not isinstance(entry, Function) or entry.is_declaration:
        raise ValueError(f"the module does not define the function @{function}")
    variables = [
        each
        for each in module.variables
        if not each.linkage.is_local and not each.name.startswith("llvm.")
    ]
    program = Program(entry, version, rules, variables, work_item)
    return Runs(program, tuple(arguments), World(environment), fuel).behaviour()
