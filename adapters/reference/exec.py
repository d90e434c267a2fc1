"""The reference's answers for the `exec` suite."""

from typing import cast

from llconform.adapters.adapter import answers
from llconform.adapters.reference import ReferenceAdapter
from llconform.cases.exec import RUN, RUN_HOSTED, Execution, Runs
from llconform.cases.exec.pairs import REFINES, Judgement, Pair
from llconform.cases.exec.values import arguments_of, environment_of
from llconform.reference.ir.execution import Comparison
from llconform.reference.ir.execution.matching import worst
from llconform.reference.ir.model import Function
from llconform.reference.ir.reader import read_module


class Reference(ReferenceAdapter):
    @answers(RUN)
    def run(self, case: Execution) -> Runs:
        runs = [run for run in case.runs if run is not None]
        if len(runs) < len(case.inputs):
            raise ValueError("the interpreter does not find the program defined on every input")
        return Runs(runs)

    @answers(RUN_HOSTED)
    def run_hosted(self, case: Execution) -> Runs:
        return self.run(case)

    @answers(REFINES)
    def refines(self, case: Pair) -> Judgement:
        module = read_module(case.text, case.llvm_version)
        source, target = (cast(Function, module.get(name)) for name in ("src", "tgt"))
        comparison = Comparison(source, target, version=case.llvm_version)
        found = worst(
            comparison.judge(arguments_of(each), environment_of(each)) for each in case.inputs
        )
        return Judgement(found.verdict.value, found.why)
