"""A run-time value as a person reads it."""

from llconform.reference.ir.execution import reals
from llconform.reference.ir.execution.values import Datum
from llconform.reference.ir.layout.offsets import signed
from llconform.reference.ir.model import FloatType, IntType, StructType, Type


def shown(type: Type, value: Datum) -> str:
    if isinstance(value, tuple):
        types = type.subtypes if isinstance(type, StructType) else type.subtypes * len(value)
        parts = ", ".join(map(shown, types, value))
        return f"{{{parts}}}" if type.is_aggregate else f"<{parts}>"
    if isinstance(value, int) and isinstance(type, IntType):
        return str(signed(value, type.bits) if type.bits > 1 else bool(value)).lower()
    if isinstance(value, int) and isinstance(type, FloatType) and type.bits <= 64:
        return f"{float(reals.to_real(type, value))} ({value:#x})"
    return f"{value:#x}" if isinstance(value, int) else repr(value)
