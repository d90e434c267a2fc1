"""The size and alignment of every sized type.

A type has three sizes. Its *size in bits* is what a value holds; its *store size* is that in whole
bytes; its *alloc size* is the store size padded to the ABI alignment, which is the distance between
the elements of an array. The sizes of a scalable type are given for a `vscale` of 1.
"""

from functools import lru_cache
from typing import Final, NamedTuple
from weakref import WeakKeyDictionary

from llconform.reference.ir.layout.specifications import (
    Alignment,
    PointerLayout,
    read_specifications,
)
from llconform.reference.ir.model.types import (
    LABEL,
    PTR,
    X86_AMX,
    X86_MMX,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    TargetType,
    Type,
    VectorType,
)

_AMX_ALIGNMENT: Final = Alignment(64, 64)


class StructLayout(NamedTuple):
    """In bytes. Neither the size nor the alignment heeds the layout's `a` specification."""

    offsets: tuple[int, ...]
    size: int
    alignment: int


def align_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def _natural_alignment(size: int) -> Alignment:
    power_of_two = 1 << (max(size, 1) - 1).bit_length()
    return Alignment(power_of_two, power_of_two)


class DataLayout:
    """A data layout as one version of LLVM understands it. Alignments are in bytes."""

    def __init__(self, text: str, version: int) -> None:
        self.text = text
        self.version = version
        self._specified = specified = read_specifications(text, version)
        self._integer_widths = sorted(specified.integers)
        # Weak, since a layout is shared by every module that names it, and outlives them.
        self._structs: WeakKeyDictionary[StructType, StructLayout] = WeakKeyDictionary()
        self.big_endian = specified.big_endian
        self.native_widths = sorted(specified.native_widths)
        #: These two are 0 if they are not specified.
        self.stack_alignment = specified.stack_alignment
        self.function_pointer_alignment = specified.function_pointer_alignment
        self.alloca_address_space = specified.address_spaces["A"]
        self.globals_address_space = specified.address_spaces["G"]
        self.program_address_space = specified.address_spaces["P"]

    @staticmethod
    @lru_cache(maxsize=16)
    def parse(text: str = "", version: int = 22) -> "DataLayout":
        """Raises `DataLayoutError` for a text that this version of LLVM rejects."""
        return DataLayout(text, version)

    def address_space_named(self, name: str) -> int | None:
        """What `addrspace("name")` means: `A`, `G`, `P` or a name from a `p` specification."""
        return self._specified.address_spaces.get(name)

    def is_non_integral(self, address_space: int) -> bool:
        return address_space in self._specified.non_integral

    def pointer_bits(self, address_space: int = 0) -> int:
        return self._pointer(address_space).bits

    def index_bits(self, address_space: int = 0) -> int:
        """The width in which getelementptr computes."""
        return self._pointer(address_space).index_bits

    def _pointer(self, address_space: int) -> PointerLayout:
        pointers = self._specified.pointers
        return pointers.get(address_space, pointers[0])

    def size_in_bits(self, type: Type) -> int:
        match type:
            case PointerType():
                return self.pointer_bits(type.address_space)
            case ArrayType():
                return type.count * self.alloc_size(type.element) * 8
            case VectorType():  # Lanes are packed, bit against bit.
                return type.count * self.size_in_bits(type.element)
            case StructType():
                return self.struct_layout(type).size * 8
            case _ if type.primitive_bits:
                return type.primitive_bits
        return self.size_in_bits(_stand_in(type))

    def store_size(self, type: Type) -> int:
        return (self.size_in_bits(type) + 7) // 8

    def alloc_size(self, type: Type) -> int:
        if isinstance(type, ArrayType):  # Its elements are padded already.
            return type.count * self.alloc_size(type.element)
        return align_up(self.store_size(type), self.abi_alignment(type))

    def abi_alignment(self, type: Type) -> int:
        """The least alignment that a value of this type has in memory."""
        return self._alignment(type).abi

    def preferred_alignment(self, type: Type) -> int:
        """The alignment that an `alloca` gets by default."""
        return self._alignment(type).preferred

    def _alignment(self, type: Type) -> Alignment:
        match type:
            case IntType():
                return self._integer_alignment(type.bits)
            case PointerType():
                return self._pointer(type.address_space).alignment
            case FloatType():
                return self._specified.floats.get(type.bits) or _natural_alignment(type.bits // 8)
            case ArrayType():
                return self._alignment(type.element)
            case StructType():
                return self._struct_alignment(type)
            case _ if isinstance(type, VectorType) or type is X86_MMX:
                return self._vector_alignment(type)
            case _ if type is X86_AMX:
                return _AMX_ALIGNMENT
        return self._alignment(_stand_in(type))

    def _integer_alignment(self, bits: int) -> Alignment:
        """That of the narrowest specified integer that is as wide, else that of the widest."""
        widths = self._integer_widths
        width = next((width for width in widths if width >= bits), widths[-1])
        return self._specified.integers[width]

    def _vector_alignment(self, type: Type) -> Alignment:
        if specified := self._specified.vectors.get(self.size_in_bits(type)):
            return specified
        if self.version < 14 and isinstance(type, VectorType):
            return _natural_alignment(type.count * self.alloc_size(type.element))
        return _natural_alignment(self.store_size(type))

    def _struct_alignment(self, type: StructType) -> Alignment:
        least = self._specified.aggregates
        of_elements = self.struct_layout(type).alignment
        abi = 1 if type.packed else max(least.abi, of_elements)
        return Alignment(abi, max(least.preferred, of_elements))

    def struct_layout(self, type: StructType) -> StructLayout:
        if remembered := self._structs.get(type):
            return remembered
        if type.is_opaque:
            raise ValueError(f"{type} has no size")
        offsets, end, strictest = [], 0, 1
        for element in type.elements:
            alignment = 1 if type.packed else self.abi_alignment(element)
            strictest = max(strictest, alignment)
            offsets.append(align_up(end, alignment))
            end = offsets[-1] + self.alloc_size(element)
        layout = self._structs[type] = StructLayout(
            tuple(offsets), align_up(end, strictest), strictest
        )
        return layout


def _stand_in(type: Type) -> Type:
    """The type that is laid out in place of one that has no layout of its own."""
    if isinstance(type, TargetType):
        return type.layout_type
    if type is LABEL:
        return PTR
    raise ValueError(f"{type} has no size")
