"""The reference's layouts and offsets, against figures that the Language Reference gives."""

import weakref

import pytest

from llconform.reference.ir.layout import DataLayout, DataLayoutError
from llconform.reference.ir.layout.folding import fold
from llconform.reference.ir.layout.offsets import Index, NoWrap, Term, displaced, is_poison, terms
from llconform.reference.ir.model.types import (
    I8,
    I16,
    I32,
    I64,
    VOID,
    X86_AMX,
    ArrayType,
    NamedStructType,
    StructType,
    TargetType,
    VectorType,
)

INBOUNDS, NUSW, NUW = NoWrap(inbounds=True), NoWrap(nusw=True), NoWrap(nuw=True)


def bytes_(*numbers, bits=8):
    return [Term(Index(number, bits), 1) for number in numbers]


def test_an_i64_is_aligned_to_four_bytes_by_default():
    assert DataLayout.parse("").struct_layout(StructType([I8, I64])).offsets == (0, 4)


def test_types_outside_the_suite_have_layouts():
    layout = DataLayout.parse("p:32:32")
    assert (layout.alloc_size(X86_AMX), layout.abi_alignment(X86_AMX)) == (1024, 64)
    assert layout.alloc_size(TargetType("spirv.Event")) == 4


@pytest.mark.parametrize("type", [VOID, NamedStructType("opaque")])
def test_an_unsized_type_is_refused(type):
    with pytest.raises(ValueError, match="has no size"):
        DataLayout.parse("").alloc_size(type)


def test_an_error_names_the_specification():
    with pytest.raises(DataLayoutError, match="'i32:24': an alignment is 8 times a power of two"):
        DataLayout.parse("e-i32:24")


def test_address_spaces_have_names_and_may_be_non_integral():
    layout = DataLayout.parse("A5-p3(local):32:32-pu4:64:64-ni:7")
    assert [layout.address_space_named(name) for name in ("A", "local", "x")] == [5, 3, None]
    assert [space for space in range(9) if layout.is_non_integral(space)] == [4, 7]


def test_lanes_are_not_padded_as_elements_are():
    layout, indices = DataLayout.parse("i16:64"), [Index(0, 64), Index(3, 64)]
    assert [each.stride for each in terms(layout, VectorType(I16, 4), indices)] == [8, 2]
    assert [each.stride for each in terms(layout, ArrayType(I16, 4), indices)] == [32, 8]


def test_a_scalable_stride_grows_with_vscale():
    source, indices = VectorType(I32, 4, scalable=True), [Index(1, 64), Index(1, 64)]
    assert [each.stride for each in terms(DataLayout.parse(""), source, indices, 3)] == [48, 4]


def test_bits_above_the_index_width_never_change():
    assert displaced(0x12FF, 2, index_bits=8) == 0x1201


@pytest.mark.parametrize(
    ("steps", "flags", "address", "poison"),
    [
        (bytes_(127, 127), NoWrap(), 200, False),
        (bytes_(-1), NUSW, 1, False),
        (bytes_(-1), NUSW, 0, True),
        (bytes_(-1), NUW, 0, False),
        (bytes_(-1), NUW, 1, True),
        (bytes_(100, 27), NUSW, 0, False),
        (bytes_(100, 28), NUSW, 0, True),
        (bytes_(100, 28), NUW, 0, False),
        (bytes_(10, -10), NUSW, 250, True),
        ([Term(Index(64, 8), 2)], NUSW, 0, True),
        ([Term(Index(64, 8), 2)], NUW, 0, False),
        (bytes_(200, bits=16), NUSW, 0, True),
        (bytes_(200, bits=16), NUW, 0, False),
        (bytes_(256, bits=16), NUW, 0, True),
        (bytes_(1), INBOUNDS, 255, True),
    ],
)
def test_flags_make_wrapping_poison(steps, flags, address, poison):
    assert is_poison(steps, flags, address, index_bits=8) == poison


@pytest.mark.parametrize(
    ("steps", "address", "poison"),
    [
        (bytes_(4), 16, False),
        (bytes_(5), 16, True),
        (bytes_(1), 15, True),
        (bytes_(5, -2), 16, True),
        (bytes_(0), 99, False),
    ],
)
def test_inbounds_keeps_every_step_in_the_object(steps, address, poison):
    assert is_poison(steps, INBOUNDS, address, 8, allocation=range(16, 20)) == poison


def test_a_fold_keeps_nusw_only_if_the_sum_fits():
    assert fold([(bytes_(100), NUSW), (bytes_(27), INBOUNDS)], 8) == (127, NUSW)
    assert fold([(bytes_(100), NUSW), (bytes_(28), NUSW)], 8) == (-128, NoWrap())


def test_a_layout_does_not_keep_the_structs_that_it_has_laid_out():
    layout, struct = DataLayout.parse(), NamedStructType("pair", [I8, I32])
    assert layout.alloc_size(struct) == 8
    alive = weakref.ref(struct)
    del struct
    assert alive() is None
