"""The functions of the C library that passes know, and so may fold, drop or exchange."""

from llconform.reference.ir.execution.library import heap, numbers, output, strings

__all__ = ["heap", "numbers", "output", "strings"]
