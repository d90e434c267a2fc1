"""Reducing a compilation: its options, its programs, and last the passes that are run."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from msgspec.structs import replace

from llconform.cases.codegen import Compilation, Program
from llconform.cases.codegen.portability import can_run, obstacles
from llconform.cases.codegen.program import defined_trace
from llconform.cases.shrinking import deletions, replaced
from llconform.reduce.cases import LastResort, Progress, Stage, plain_stage, reduces_in_stages
from llconform.reduce.exec import program_stages

#: More than a back end can skip. Loop passes, which run for each loop, add to it.
_PASSES_PER_FUNCTION: Final = 160
_FEW: Final = 3


def _obstacles(case: Compilation, program: Program) -> set[str]:
    return obstacles(program.text, program.shared_module, case.target, program.llvm_version)


def _simpler_requests(case: Compilation) -> Iterator[Compilation]:
    (program,) = case.programs
    if program.entry:
        alone = replace(program, inputs=(), entry="").holding(program.shared_module)
        yield replace(case, programs=(alone,))
    if case.verifies:
        yield replace(case, verifies=False)
    if case.pass_limit is not None:
        return  # It counts the passes of this level and CPU.
    if case.level != 2:
        yield replace(case, level=2)
    # A module with the target's own intrinsics or assembly may need its CPU.
    is_portable = not _obstacles(case, program)
    first, own = case.target.cpus[0], case.target.cpu(case.cpu)
    if is_portable and own and case.attributes != own.attributes:
        yield replace(case, attributes=own.attributes)
    if is_portable and own is not first:
        yield replace(case, cpu=first.name, attributes=first.attributes)


def _fewer_passes(case: Compilation, after: Progress) -> Iterator[tuple[Progress, Compilation]]:
    """A binary search for the least limit that still fails. Its progress is the lower bound."""
    (program,) = case.programs
    if not program.inputs:
        return  # A crash has its site, and the verifier names the pass itself.
    functions = sum(not each.is_declaration for each in program.shared_module.functions)
    most = _PASSES_PER_FUNCTION * (functions + 1) + program.size()
    low, high = after[0] if after else 0, most if case.pass_limit is None else case.pass_limit
    if not after and case.pass_limit:
        low = case.pass_limit - 1  # It was searched before, and one step shows whether it holds.
    elif not after and high:
        yield (0,), replace(case, pass_limit=0)
    while low < high:
        middle = (low + high) // 2
        yield (low if after or case.pass_limit is None else 0,), replace(case, pass_limit=middle)
        low = middle + 1


def _program_stages(case: Compilation, position: int) -> list[Stage[Compilation]]:
    program = case.programs[position]
    module, allowed = program.shared_module, _obstacles(case, program)

    def admits(simpler: Program) -> bool:
        after = simpler.shared_module
        return (
            (after.triple, after.data_layout) == (module.triple, module.data_layout)
            and _obstacles(case, simpler) <= allowed
            and (not simpler.inputs or can_run(after, simpler.entry))
            and all(map(defined_trace, simpler.behaviours))
        )

    def lifted(stage: Stage[Program]) -> Stage[Compilation]:
        def steps(after: Progress) -> Iterator[tuple[Progress, Compilation]]:
            for progress, simpler in stage(after):
                yield progress, replace(case, programs=replaced(case.programs, position, simpler))

        return LastResort(steps) if isinstance(stage, LastResort) else steps

    return list(map(lifted, program_stages(program, admits)))


@reduces_in_stages(Compilation)
def _stages(case: Compilation) -> list[Stage[Compilation]]:
    if not case.is_bundle:
        requests = plain_stage(partial(_simpler_requests, case))
        stages, bisection = [requests, *_program_stages(case, 0)], partial(_fewer_passes, case)
        # Bisecting doubles the work, and tells nothing of a failure that is recognised without.
        return [LastResort(bisection), *stages] if case.pass_limit is None else [*stages, bisection]
    # None of its parts fails alone, as when one function leaves state behind for the next.
    fewer = [replace(case, programs=rest) for rest in deletions(case.programs) if rest]
    positions = range(len(case.programs)) if len(case.programs) <= _FEW else ()
    return [plain_stage(lambda: fewer), *(it for n in positions for it in _program_stages(case, n))]
