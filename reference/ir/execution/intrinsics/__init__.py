"""One function for each intrinsic that the interpreter knows. Any other leaves a run undecided.

`on_demand` loads the modules that are not imported here.
"""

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
]
