"""The reference's answers for the `bitvector` suite."""

from llconform.adapters.adapter import answers
from llconform.adapters.reference import ReferenceAdapter
from llconform.cases.bitvector import RUN, Program, Results
from llconform.cases.bitvector.method_calls import perform
from llconform.reference.bitvector import SparseBitVector


class Reference(ReferenceAdapter):
    vector_type = SparseBitVector

    @answers(RUN)
    def run(self, program: Program) -> Results:
        size = program.element_size
        vectors = [self.vector_type(element_size=size) for _ in range(program.vectors)]
        results = [perform(vectors, step) for step in program.steps]
        for vector in vectors:
            vector.check_invariants()
        return Results(results)
