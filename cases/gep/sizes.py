"""Cases about how one type is laid out."""

from collections.abc import Iterable

from msgspec import Struct

from llconform.cases.gep.layouts import TypedCase
from llconform.cases.gep.types import (
    Pointer,
    Structure,
    TypeData,
    as_type,
)
from llconform.reference.ir.model.types import PointerType


class TypeCase(TypedCase, frozen=True, kw_only=True):
    """A sized type."""

    type: TypeData

    def types(self) -> Iterable[TypeData]:
        return (self.type,)

    def ir(self) -> str:
        """`opt` fills in both alignments, and `-passes=instsimplify` folds the sizes."""
        type = as_type(self.type, self.typed_pointers)
        pointee = type if self.typed_pointers else None
        pointer = PointerType(0, pointee)
        stack = self.layout.alloca_address_space
        return self._module(
            f"define i64 @alloc_size({pointer} %p) {{",
            f"  %preferred_alignment = alloca {type}" + f", addrspace({stack})" * (stack != 0),
            f"  %abi_alignment = load {type}, {pointer} %p",
            f"  %end = getelementptr {type}, {pointer} null, i32 1",
            f"  %size = ptrtoint {pointer} %end to i64",
            "  ret i64 %size",
            "}",
        )


class StructCase(TypeCase, frozen=True, kw_only=True):
    """A struct."""

    type: Structure


class PointerCase(TypeCase, frozen=True, kw_only=True):
    """A pointer, whose address space is asked about along with the layout as a whole."""

    type: Pointer


class Sizes(Struct, frozen=True):
    """For a `vscale` of 1, if the type is scalable. Leave out what the library does not give."""

    #: The bytes from one element of an array to the next.
    alloc: int
    #: The bytes that a store may overwrite.
    store: int | None = None
    bits: int | None = None


class Alignments(Struct, frozen=True):
    """In bytes."""

    abi: int
    preferred: int | None = None


class FieldOffsets(Struct, frozen=True):
    """In bytes, one for each element."""

    offsets: tuple[int, ...]


class Properties(Struct, frozen=True, kw_only=True):
    """What a layout says besides sizes. Leave out what the library does not give."""

    big_endian: bool | None = None
    #: These two are of the case's address space.
    pointer_bits: int | None = None
    index_bits: int | None = None
    alloca_address_space: int | None = None
    globals_address_space: int | None = None
    program_address_space: int | None = None
    #: These two are in bytes, and 0 if the layout does not specify them.
    stack_alignment: int | None = None
    function_pointer_alignment: int | None = None
    #: In bits, in ascending order, each once.
    native_widths: tuple[int, ...] | None = None
