"""The table of instructions that may stand anywhere in a block."""

from collections.abc import Callable
from typing import Final

from llconform.reference.ir.model import Instruction
from llconform.strategies.choices import Weighted
from llconform.strategies.ir import calls, memory, operations
from llconform.strategies.ir.builder import ModuleBuilder

Maker = Callable[[ModuleBuilder], Instruction]


def _debug_intrinsic(b: ModuleBuilder) -> Instruction:
    debug_info = b.debug_info
    assert debug_info is not None
    return debug_info.intrinsic_call(b.function, b.any_value())


#: The feature that allows each kind of instruction, its weight, and its maker.
_ROWS: Final[tuple[tuple[str, int, Maker], ...]] = (
    ("integer-arithmetic", 16, operations.integer_arithmetic),
    ("icmp", 5, operations.icmp),
    ("float-arithmetic", 7, operations.float_arithmetic),
    ("fcmp", 2, operations.fcmp),
    ("select", 3, operations.select),
    ("freeze", 1, operations.freeze),
    ("integer-cast", 4, operations.integer_cast),
    ("float-cast", 5, operations.float_cast),
    ("pointer-cast", 2, operations.pointer_cast),
    ("ptrtoaddr", 1, operations.ptrtoaddr),
    ("bitcast", 1, operations.bitcast),
    ("addrspacecast", 1, operations.addrspacecast),
    ("vector-element", 3, operations.vector_element),
    ("shufflevector", 1, operations.shufflevector),
    ("aggregate-value", 2, operations.aggregate_value),
    ("alloca", 3, memory.alloca),
    ("memory-access", 8, memory.load_or_store),
    ("getelementptr", 3, memory.getelementptr),
    ("fence", 1, memory.fence),
    ("cmpxchg", 1, memory.cmpxchg),
    ("atomicrmw", 2, memory.atomicrmw),
    ("va_arg", 1, memory.va_arg),
    ("call", 3, calls.call),
    ("inline-asm", 1, calls.inline_asm),
    ("intrinsic", 1, calls.intrinsic),
    ("debug-intrinsic", 3, _debug_intrinsic),
)
_STRESS: Final = 8


def instruction_table(b: ModuleBuilder) -> Weighted[Maker]:
    return Weighted(
        (weight * (_STRESS if feature in b.required else feature in b.features), make)
        for feature, weight, make in _ROWS
    )
