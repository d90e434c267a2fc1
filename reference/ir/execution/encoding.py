"""Values as bytes, under a data layout.

Padding is `undef`: between and after the elements of an aggregate, and above a value that does not
fill its last byte. Above poison those bits are poison, as the Language Reference leaves them
unspecified. A vector is stored as the integer that it would be bitcast to.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, cast

from llconform.reference.ir.execution.addresses import Address, address_of, expose, pointer_at
from llconform.reference.ir.execution.bit_strings import cut, joined, regrouped
from llconform.reference.ir.execution.memory import UNDEF_BYTE, Byte, Fragment
from llconform.reference.ir.execution.values import (
    POISON,
    Bits,
    Datum,
    Pointer,
    Scalar,
    UnknownKind,
    unknown,
)
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import ArrayType, PointerType, StructType, Type, VectorType


def encode(type: Type, value: Datum, layout: DataLayout) -> list[Byte]:
    """The `store_size` bytes of a value."""
    if not isinstance(value, tuple):
        return _encode_scalar(type, value, layout)
    if _has_packed_lanes(type, layout):
        return _pack(type, cast(Sequence[Scalar], value), layout)
    data: list[Byte] = [UNDEF_BYTE] * layout.store_size(type)
    for (offset, element), part in zip(_elements(type, layout), value, strict=True):
        encoded = encode(element, part, layout)
        data[offset : offset + len(encoded)] = encoded
    return data


def decode(type: Type, data: Sequence[Byte], layout: DataLayout) -> Datum:
    if not isinstance(type, (VectorType, ArrayType, StructType)):
        return _decode_scalar(type, data, layout)
    if _has_packed_lanes(type, layout):
        return _unpack(type, data, layout)
    return tuple(
        decode(element, data[offset : offset + layout.store_size(element)], layout)
        for offset, element in _elements(type, layout)
    )


def has_foreign_padding(type: Type, data: Sequence[Byte], layout: DataLayout) -> bool:
    """Whether a value that does not fill its last byte was stored with another type."""
    size = 0 if type.is_aggregate else layout.size_in_bits(type)
    if not size % 8:
        return False
    bits = [bit for byte in data[:: -1 if layout.big_endian else 1] for bit in bits_of(byte)]
    return isinstance(bits[-1], int) or (bits[-1] is POISON and POISON not in bits[:size])


def bits_of(byte: Byte) -> Sequence[Bits]:
    """The eight bits of a byte, low to high."""
    return byte if isinstance(byte, tuple) else cut(_as_number(byte), 8, 1)


def _elements(type: Type, layout: DataLayout) -> Iterator[tuple[int, Type]]:
    """The offset and type of each element."""
    if isinstance(type, StructType):
        return zip(layout.struct_layout(type).offsets, type.elements, strict=True)
    assert isinstance(type, (ArrayType, VectorType))
    size = layout.alloc_size if isinstance(type, ArrayType) else layout.store_size
    stride = size(type.element)
    count = type.count
    if isinstance(type, VectorType) and type.scalable:
        count = layout.store_size(type) // stride
    return ((index * stride, type.element) for index in range(count))


def _has_packed_lanes(type: Type, layout: DataLayout) -> bool:
    return isinstance(type, VectorType) and layout.size_in_bits(type.element) % 8 != 0


def _byte_order(layout: DataLayout) -> Literal["big", "little"]:
    return "big" if layout.big_endian else "little"


def _encode_scalar(type: Type, value: Scalar, layout: DataLayout) -> list[Byte]:
    bits = layout.size_in_bits(type)
    if isinstance(value, Address) and bits == layout.pointer_bits(value.allocation.space):
        # An address keeps its object, as passes copy pointers through integers.
        type = PointerType(value.allocation.space)
        value = pointer_at(value, type.address_space, layout)
    if isinstance(value, Pointer):
        space = cast(PointerType, type).address_space
        return [Fragment(value, space, position) for position in range((bits + 7) // 8)]
    if bits % 8:
        return _pack(type, [value], layout)
    if isinstance(value, int):
        return list(value.to_bytes(bits // 8, _byte_order(layout)))
    return list(cut(value, bits, 8)[:: -1 if layout.big_endian else 1])


def _decode_scalar(type: Type, data: Sequence[Byte], layout: DataLayout) -> Scalar:
    bits, first = layout.size_in_bits(type), data[0]
    if isinstance(first, Fragment) and _is_whole_pointer(first, data, bits, layout):
        if isinstance(type, PointerType) and type.address_space == first.space:
            return first.pointer
        expose(first.pointer)
        return address_of(first.pointer, first.space, layout)
    if bits % 8:
        return cast(Scalar, _unpack(type, data, layout))
    try:
        return int.from_bytes(cast(Sequence[int], data), _byte_order(layout))
    except TypeError:
        return joined([_as_number(byte) for byte in data][:: -1 if layout.big_endian else 1], 8)


def _is_whole_pointer(first: Fragment, data: Sequence[Byte], bits: int, layout: DataLayout) -> bool:
    return bits == layout.pointer_bits(first.space) and all(
        byte == Fragment(first.pointer, first.space, position) for position, byte in enumerate(data)
    )


def _as_number(byte: Byte) -> Bits:
    if isinstance(byte, Fragment):
        layout = byte.pointer.allocation.placement.layout
        address, bits = (
            address_of(byte.pointer, byte.space, layout),
            layout.pointer_bits(byte.space),
        )
        if bits % 8:
            return unknown(8)
        return cut(address, bits, 8)[~byte.position if layout.big_endian else byte.position]
    return joined(byte, 1) if isinstance(byte, tuple) else byte


def _pack(type: Type, lanes: Sequence[Scalar], layout: DataLayout) -> list[Byte]:
    """The bytes of lanes, or of one scalar, whose width is no multiple of eight."""
    width, order = layout.size_in_bits(type.scalar), -1 if layout.big_endian else 1
    numbers = [unknown(width) if isinstance(lane, Pointer) else lane for lane in lanes]
    bits = regrouped(numbers[::order], width, 1)
    bits += [POISON if POISON in lanes else unknown(1, UnknownKind.UNDEF)] * (-len(bits) % 8)
    groups = [tuple(bits[start : start + 8]) for start in range(0, len(bits), 8)]
    return [group if POISON in group else joined(group, 1) for group in groups[::order]]


def _unpack(type: Type, data: Sequence[Byte], layout: DataLayout) -> Datum:
    """The inverse of `_pack`. The result is open if another type has set bits of the padding."""
    width, order = layout.size_in_bits(type.scalar), -1 if layout.big_endian else 1
    bits = [bit for byte in data[::order] for bit in bits_of(byte)]
    size = layout.size_in_bits(type)
    if 1 in bits[size:]:
        bits = [unknown(1, UnknownKind.POISON)] * size
    lanes = regrouped(bits[:size], 1, width)[::order]
    return tuple(lanes) if isinstance(type, VectorType) else lanes[0]
