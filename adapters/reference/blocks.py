"""The reference's answers for the `blocks` suite."""

from typing import Any

from llconform.adapters.adapter import answers
from llconform.adapters.reference import ReferenceAdapter
from llconform.cases.blocks import RUN, Program, Results
from llconform.cases.blocks.binding_calls import BindingCalls
from llconform.reference.ir import block_api


class Reference(ReferenceAdapter):
    api: Any = block_api

    @answers(RUN)
    def run(self, program: Program) -> Results:
        binding = BindingCalls(self.api)
        return Results([binding.perform(step) for step in program.steps if not binding.is_stuck])
