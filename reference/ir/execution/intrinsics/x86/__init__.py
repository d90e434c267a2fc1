"""The intrinsics of x86 that compute a value, and its masked loads and stores.

On defined operands, each does what its instruction does with the default MXCSR. The Language
Reference does not say what they make of poison. Here a lane of the result is poison if a lane that
it is computed from is. That is no more than `instcombine` allows when it puts poison in lanes that
are not demanded, and no less than it needs to expand a call into plain instructions. Where the two
leave room, the run is disputed. An `undef` operand is any of its values, as everywhere.
"""

from llconform.reference.ir.execution.intrinsics.x86 import (
    bit_fields,
    floats,
    integers,
    memory,
    shifts,
    shuffles,
)

__all__ = ["bit_fields", "floats", "integers", "memory", "shifts", "shuffles"]
