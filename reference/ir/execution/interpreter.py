"""Running a function on an input, along every path that it could take."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Final, cast

from llconform.reference.ir.execution import intrinsics, opcodes, rules  # noqa: F401
from llconform.reference.ir.execution.activation import activate
from llconform.reference.ir.execution.behaviour import Behaviour, Ending, Trace
from llconform.reference.ir.execution.inputs import Argument, Buffer, WorkItem
from llconform.reference.ir.execution.machine import Frame, Machine, Rule
from llconform.reference.ir.execution.memory import Allocation
from llconform.reference.ir.execution.stops import Undecided, UndefinedBehaviour
from llconform.reference.ir.execution.values import Datum, Pointer, mapped, ones
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import LATEST_VERSION, Function, Module, PointerType

#: Importing `opcodes` and `intrinsics` has filled the table.
RULES: Final[Mapping[str, Rule]] = MappingProxyType(rules.RULES)
DEFAULT_FUEL: Final = 20_000
MOST_PATHS: Final = 16
#: All zeros and all ones, so that each bit that is left to chance is tried both ways.
_LUCKS: Final = (0, -1)


def run(
    module: Module,
    function: str,
    arguments: Sequence[Argument] = (),
    *,
    version: int = LATEST_VERSION,
    fuel: int = DEFAULT_FUEL,
    work_item: WorkItem = WorkItem(),  # noqa: B008
    rules: Mapping[str, Rule] = RULES,
) -> Behaviour:
    """What the named function of a valid module does, as that version of LLVM defines it.

    Each path may execute `fuel` instructions. `rules` can replace the meaning of some opcodes.
    Raises ValueError if the module does not define the function, or the arguments do not fit it.
    """
    entry = module.get(function)
    if not isinstance(entry, Function) or entry.is_declaration:
        raise ValueError(f"the module does not define the function @{function}")
    if len(arguments) != len(entry.arguments):
        raise ValueError(
            f"@{function} takes {len(entry.arguments)} arguments, not {len(arguments)}"
        )
    layout = DataLayout.parse(module.data_layout, version)
    new_machine = partial(Machine, module, layout, rules, fuel, work_item)

    traces, left_to_chance = _explore(new_machine, entry, arguments)
    if not left_to_chance or (len(traces) == 1 and not traces[0].is_vague):
        return Behaviour(traces)
    lucky = (_explore(partial(new_machine, luck=luck), entry, arguments) for luck in _LUCKS)
    return Behaviour(traces, tuple(Behaviour(witness) for witness, _ in lucky))


def _explore(
    new_machine: Callable[..., Machine], entry: Function, arguments: Sequence[Argument]
) -> tuple[tuple[Trace, ...], bool]:
    """A trace for each route, depth first, and whether any left a value to chance."""
    traces: list[Trace] = []
    route: list[int] = []
    left_to_chance = False
    while len(traces) < MOST_PATHS:
        machine = new_machine(route=route)
        traces.append(_trace(machine, entry, arguments))
        left_to_chance |= machine.left_to_chance
        forks = machine.forks
        while forks and forks[-1][0] + 1 == forks[-1][1]:
            forks.pop()
        if not forks:
            return tuple(traces), left_to_chance
        if traces[-1].ending is Ending.UNDECIDED:
            # The other routes cannot make up for this one, so one trace stands for them all.
            return (Trace(Ending.UNDECIDED, traces[-1].reason),), left_to_chance
        route = [way for way, _ in forks]
        route[-1] += 1
    return (Trace(Ending.UNDECIDED, f"there are more than {MOST_PATHS} paths"),), left_to_chance


def _trace(machine: Machine, entry: Function, arguments: Sequence[Argument]) -> Trace:
    buffers: list[Allocation] = []
    try:
        values = [_passed(machine, entry, *each, buffers) for each in enumerate(arguments)]
        outside = Frame(machine, entry)
        for variable in machine.module.variables:
            if not variable.linkage.is_local and not variable.name.startswith("llvm."):
                machine.rules["constant"](outside, variable)
        result = activate(machine, entry, values)
    except UndefinedBehaviour as stop:
        return Trace(Ending.UNDEFINED, str(stop), machine.calls)
    except Undecided as stop:
        return Trace(Ending.UNDECIDED, str(stop), machine.calls)
    except RecursionError:
        return Trace(Ending.UNDECIDED, "constants or calls are nested too deep", machine.calls)
    memory = machine.visible_globals() | {each.name: each.contents for each in buffers}
    return Trace(Ending.RETURNED, "", machine.calls, result, memory)


def _passed(
    machine: Machine, entry: Function, index: int, argument: Argument, buffers: list[Allocation]
) -> Datum:
    """The value of an argument. Numbers may be negative, and a `Buffer` is added to `buffers`."""
    type, name = entry.arguments[index].type, f"argument {index}"
    if not isinstance(argument, Buffer):
        if isinstance(argument, tuple) != bool(type.is_aggregate or type.scalar is not type):
            raise ValueError(f"{name} does not have the type {type}")
        size = machine.layout.size_in_bits
        value = cast(Datum, argument)
        return mapped(type, value, lambda t, a: a & ones(size(t)) if isinstance(a, int) else a)
    if not isinstance(type, PointerType):
        raise ValueError(f"{name} is a buffer, but has the type {type}")
    buffer = Allocation(name, len(argument.data), argument.align, type.address_space, shared=True)
    buffer.contents[:] = argument.data
    buffers.append(buffer)
    return Pointer(buffer, 0)
