"""Declarations of intrinsics that neither read nor write memory."""

from llconform.reference.ir.model import (
    Function,
    FunctionType,
    Type,
)
from llconform.reference.ir.verifier.signatures import mangled, pure_intrinsic_attributes
from llconform.strategies.builder import Builder


def declare_intrinsic(
    b: Builder, name: str, signature: FunctionType, overload: Type | None = None
) -> Function:
    """The module's declaration of `llvm.NAME`, which is added if need be."""
    suffix = "" if overload is None else f".{mangled(overload)}"
    return b.declared(f"llvm.{name}{suffix}", signature, pure_intrinsic_attributes(b.version))
