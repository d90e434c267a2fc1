"""One function for each intrinsic that the interpreter knows. Any other leaves a run undecided."""

from llconform.reference.ir.execution.intrinsics import (
    constrained,
    floats,
    gpu,
    hints,
    integers,
    masked,
    pointers,
    predicated,
    transfers,
    varargs,
    vectors,
    x86,
)

__all__ = [
    "constrained",
    "floats",
    "gpu",
    "hints",
    "integers",
    "masked",
    "pointers",
    "predicated",
    "transfers",
    "varargs",
    "vectors",
    "x86",
]
