"""Sizes, alignments and getelementptr under a data layout.

Every figure here is part of an ABI, so nearly all is `core`. `exact` adds preferred alignments and
the corners of the layout grammar on which versions of LLVM differ.
"""

from llconform.suites.gep import layouts, addresses, flags  # noqa: I001 (the order of reports)
from llconform.suites.gep.families import suite

__all__ = ["addresses", "flags", "layouts", "suite"]
