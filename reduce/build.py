"""Reducing a module that is given as data."""

from collections.abc import Iterator
from contextlib import suppress

from llconform.cases.build import BuildCase
from llconform.cases.build.from_model import Indescribable
from llconform.cases.ir_text import IRText
from llconform.reduce.cases import Stage, reduces_in_stages
from llconform.reduce.ir import is_valid, module_stages
from llconform.reduce.ir.complexity import Complexity


@reduces_in_stages(BuildCase)
def _stages(case: BuildCase) -> list[Stage[BuildCase]]:
    bound = Complexity(case.as_text)

    def finish(text: IRText) -> Iterator[BuildCase]:
        with suppress(Indescribable):
            if is_valid(text):
                simpler = BuildCase.of(text.shared_module, case.llvm_version)
                # A foldable instruction, say, would fail many a builder for another reason.
                is_as_plain = simpler.interface_features <= case.interface_features
                if is_as_plain and Complexity(simpler.as_text) < bound:
                    yield simpler

    return module_stages(case.as_text, finish)
