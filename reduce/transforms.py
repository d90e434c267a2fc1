"""Reducing a pass's input, within the preconditions of the pass."""

from collections.abc import Iterator

from msgspec.structs import replace

from llconform.cases.shrinking import deletions
from llconform.cases.transforms import Transformation
from llconform.cases.transforms.passes import PASSES, needs_target, refused_terminators
from llconform.reduce.cases import Stage, plain_stage, reduces_in_stages
from llconform.reduce.exec import program_stages


def _keeps_preconditions(case: Transformation, simpler: Transformation) -> bool:
    before, after = case.shared_module, simpler.shared_module
    refused = refused_terminators(case.pipeline, case.llvm_version)
    refused -= {op.opcode for op in before.instructions()}
    if any(op.opcode in refused for op in after.instructions()):
        return False
    if case.inputs and simpler.may_reorder_floats() > case.may_reorder_floats():
        return False
    is_same_target = (before.triple, before.data_layout) == (after.triple, after.data_layout)
    return is_same_target or not needs_target(case.pipeline)


@reduces_in_stages(Transformation)
def _stages(case: Transformation) -> list[Stage[Transformation]]:
    def simpler_requests() -> Iterator[Transformation]:
        if case.inputs:
            yield replace(case, inputs=()).holding(case.shared_module)
        for fewer in deletions(case.options):
            simpler = replace(case, options=tuple(fewer)).holding(case.shared_module)
            yield from [simpler] * _keeps_preconditions(case, simpler)
        row = PASSES.get(case.subject())
        if "loop-mssa(" in case.pipeline and row and "loop" in row.adaptors.split():
            pipeline = case.pipeline.replace("loop-mssa(", "loop(")
            yield replace(case, pipeline=pipeline).holding(case.shared_module)

    stages = program_stages(case, lambda simpler: _keeps_preconditions(case, simpler))
    return [plain_stage(simpler_requests), *stages]
