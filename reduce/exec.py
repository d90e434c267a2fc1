"""Reducing a program: to one input, then its module, and last that input."""

from collections.abc import Callable, Iterator
from typing import Final, TypeVar, cast

from msgspec.structs import replace

from llconform.cases.exec import Execution, Runnable
from llconform.cases.exec.outcomes import EXTERNAL
from llconform.cases.exec.values import Scenario, arguments_of, environment_of, simpler_inputs
from llconform.reduce.cases import Stage, plain_stage, reduces_in_stages
from llconform.reduce.ir import is_valid, module_stages
from llconform.reference.ir.execution import Ending, run
from llconform.reference.ir.model import I64, Function, FunctionType, Module

RunnableT = TypeVar("RunnableT", bound=Runnable)
_SPARE_FUEL: Final = 100


def program_stages(case: RunnableT, admits: Callable[[RunnableT], bool]) -> list[Stage[RunnableT]]:
    """`admits` is asked only about valid modules."""

    def other_inputs() -> Iterator[RunnableT]:
        inputs = simpler_inputs(case.inputs[0]) if len(case.inputs) == 1 else case.inputs
        module = case.shared_module
        return filter(admits, (replace(case, inputs=(each,)).holding(module) for each in inputs))

    def finish(simpler: RunnableT) -> list[RunnableT]:
        return (
            [simpler]
            if is_valid(simpler) and _ends_as_soon(case, simpler) and admits(simpler)
            else []
        )

    stages = module_stages(case, finish) if len(case.inputs) <= 1 else []
    return [*stages, plain_stage(other_inputs)]


def _ends_as_soon(case: Runnable, simpler: Runnable) -> bool:
    """Many edits make a loop endless, and judging such a program takes a hundred times as long."""
    traces = [trace for each in case.behaviours for trace in each.traces]
    if not traces or any(each.ending is not Ending.RETURNED for each in traces):
        return True
    (input,), fuel = simpler.inputs, _SPARE_FUEL + max(each.work for each in traces)
    behaviour = run(
        simpler.shared_module,
        simpler.entry,
        arguments_of(input),
        version=simpler.llvm_version,
        fuel=fuel,
        environment=environment_of(input),
    )
    return all(each.work <= fuel for each in behaviour.traces)


def _links(module: Module) -> bool:
    """Whether an implementation has all that it declares."""
    return not any(each.is_declaration for each in module.variables) and all(
        each.is_intrinsic
        or not each.is_declaration
        or each.name.endswith("personality_v0")
        or (each.name, each.value_type) == (EXTERNAL, FunctionType(I64, [I64]))
        for each in module.functions
    )


def _has_plain_signature(case: Execution) -> bool:
    """An edit may make any value a parameter or the result, and the protocol has no aggregates."""
    entry = cast(Function, case.shared_module.get(case.entry))
    return not any(each.is_aggregate for each in entry.value_type.subtypes)


@reduces_in_stages(Execution)
def _stages(case: Execution) -> list[Stage[Execution]]:
    def admits(simpler: Execution) -> bool:
        is_plain = not any(isinstance(each, Scenario) for each in simpler.inputs)
        is_runnable = is_plain and _has_plain_signature(simpler) and _links(simpler.shared_module)
        return is_runnable and None not in simpler.runs

    return program_stages(case, admits)
