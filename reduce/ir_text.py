"""Reducing a module of which nothing is asked but that it is valid."""

from llconform.cases.ir_text import IRText
from llconform.reduce.cases import Stage, reduces_in_stages
from llconform.reduce.ir import is_valid, module_stages


@reduces_in_stages(IRText)
def _stages(case: IRText) -> list[Stage[IRText]]:
    return module_stages(case, lambda simpler: filter(is_valid, [simpler]))
