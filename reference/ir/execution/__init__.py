"""What IR means: an interpreter that follows the Language Reference.

    before = run(module, "f", [7, Buffer(bytes(16))])
    after = run(optimised, "f", [7, Buffer(bytes(16))])
    refines(after, before).verdict

`Comparison` does the same for many inputs, in environments where declared functions act.

`opcodes`, `intrinsics` and `library` have one function for each operation, and `values` says what
they work on. `attributes` enforces what a module says of itself, and `outside` plays the functions
that it only declares. The interpreter never guesses: what the Language Reference leaves open stays
`Unknown`, and a run that depends on it ends undecided.
"""

from llconform.reference.ir.execution.behaviour import Behaviour, Ending, ExternalCall, Trace
from llconform.reference.ir.execution.comparison import Comparison
from llconform.reference.ir.execution.explanation import Explanation
from llconform.reference.ir.execution.inputs import (
    UNDEF,
    Argument,
    Buffer,
    Environment,
    Reference,
    WorkItem,
)
from llconform.reference.ir.execution.interpreter import DEFAULT_FUEL, RULES, run
from llconform.reference.ir.execution.refinement import Refinement, Verdict, compare, refines
from llconform.reference.ir.execution.values import POISON, Datum, Pointer, Unknown, UnknownKind

__all__ = [
    "DEFAULT_FUEL",
    "POISON",
    "RULES",
    "UNDEF",
    "Argument",
    "Behaviour",
    "Buffer",
    "Comparison",
    "Datum",
    "Ending",
    "Environment",
    "Explanation",
    "ExternalCall",
    "Pointer",
    "Reference",
    "Refinement",
    "Trace",
    "Unknown",
    "UnknownKind",
    "Verdict",
    "WorkItem",
    "compare",
    "refines",
    "run",
]
