"""Making a case smaller. `reduce` does it for any module, by any test."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from llconform.cases.case import NEWEST_LLVM

if TYPE_CHECKING:
    from llconform.reference.ir.model import Module

__all__ = ["reduce"]


def reduce(
    module: "Module", is_interesting: Callable[["Module"], object], *, version: int = NEWEST_LLVM
) -> "Module":
    """The smallest valid module that could be made from `module` and is still interesting.

    `module` stays as it is, and `is_interesting` gets copies that it may change. Raises ValueError
    if `module` is invalid in that version of LLVM, or is not interesting to begin with.
    """
    # The suites that have no IR start without these.
    from llconform.cases.ir_text import IRText
    from llconform.reduce.cases import minimise
    from llconform.reference.ir.verifier import verify

    if violations := verify(module, version):
        raise ValueError(f"the module is invalid: {violations[0].message}")
    case = IRText.of(module.clone(), version)
    if not is_interesting(case.module()):
        raise ValueError("the module is not interesting to begin with")
    return minimise(case, lambda each: is_interesting(each.module())).module()
