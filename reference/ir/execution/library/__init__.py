"""The functions of the C library that passes know, and so may fold, drop or exchange."""

from llconform.reference.ir.execution.library import (
    conversions,
    fortified,
    heap,
    numbers,
    output,
    strings,
)

__all__ = ["conversions", "fortified", "heap", "numbers", "output", "strings"]
