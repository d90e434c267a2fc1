"""One function for each opcode, by the chapters of the Language Reference."""

from llconform.reference.ir.execution.opcodes import (
    accesses,
    calls,
    casts,
    comparisons,
    constants,
    elements,
    exceptions,
    floats,
    integers,
    pointers,
    selection,
)

__all__ = [
    "accesses",
    "calls",
    "casts",
    "comparisons",
    "constants",
    "elements",
    "exceptions",
    "floats",
    "integers",
    "pointers",
    "selection",
]
