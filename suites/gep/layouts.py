"""What must hold of data layout strings, and of the sizes and alignments that they give."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Final

from msgspec import Struct

from llconform.cases.case import EVERY_LLVM, NEWEST_LLVM
from llconform.cases.gep import ALIGNMENT, FIELDS, PROPERTIES, READ_LAYOUT, SIZE
from llconform.cases.gep.layouts import LayoutCase, Validity
from llconform.cases.gep.sizes import (
    Alignments,
    FieldOffsets,
    PointerCase,
    Properties,
    Sizes,
    StructCase,
    TypeCase,
)
from llconform.cases.gep.types import Float, Int, Pointer, Structure, TypeData, Vector, as_type
from llconform.cases.outcomes import Level
from llconform.cases.type_features import LAYOUT_FEATURES
from llconform.strategies.gep.context import GepContext
from llconform.strategies.gep.layout_strings import TARGET_LAYOUTS, near_layout
from llconform.strategies.layouts import data_layout
from llconform.suites.gep.families import EVERYTHING, everything_but, family, require, suite
from llconform.suites.requirement import Controls, Declined, Inconclusive, Mismatch, expect_equal

# A wrong ABI alignment shows in alloc sizes and field offsets too, so all three share a name.
_PADDING: Final = "padding"


def _expect_given(answer: Struct, expected: Struct, at_faults: dict[str, str]) -> None:
    """Compare the fields that the answer has, in this order."""
    given = [name for name in at_faults if getattr(answer, name) is not None]
    if not given:
        raise Declined
    for name in given:
        actual, right = getattr(answer, name), getattr(expected, name)
        expect_equal(at_faults[name], f"`{name}`", actual=actual, expected=right)


def _valid_layout(context: GepContext) -> str:
    return data_layout(context.choices, features=context.features, version=context.version)


def _any_layout(context: GepContext) -> LayoutCase:
    if context.choices.chance(0.15):
        return LayoutCase(data_layout=_valid_layout(context))
    return LayoutCase(data_layout=near_layout(context.choices, context.features, context.version))


_STRINGS = family(
    "layout",
    _any_layout,
    also=LAYOUT_FEATURES,
    golden=500,
    bulk=800,
    examples=[LayoutCase(data_layout=text) for text in TARGET_LAYOUTS],
)


#: A valid specification of each kind.
_SPECIFICATIONS: Final = (
    *("e", "E", "p:32:32", "i64:64", "f64:64", "v128:128", "a:0:64", "n8:32", "ni:1"),
    *("m:e", "S128", "Fi8", "A5", "G1", "P1"),
)


def _kind(specification: str) -> str:
    return "ni" if specification.startswith("ni") else specification[:1]


def _valid_specifications(case: LayoutCase) -> list[LayoutCase]:
    kinds = set() if case.is_valid else {"e", *map(_kind, case.data_layout.split("-"))}
    return [LayoutCase(data_layout=each) for each in _SPECIFICATIONS if _kind(each) in kinds]


_CONTROLS: Final = Controls[LayoutCase, Validity](_valid_specifications, lambda each: each.valid)


def _expect_validity(answer: Validity, expected: Validity) -> None:
    if answer.valid != expected.valid:
        fault, what = (
            ("refusal", "rejects a valid") if expected.valid else ("laxity", "accepts a bad")
        )
        error = "" if answer.valid else answer.error or ""
        raise Mismatch(f"layout.{fault}", f"it {what} data layout", expected, answer, error=error)


@suite.requirement(
    "gep.layout.accepts",
    Level.CORE,
    READ_LAYOUT,
    _STRINGS,
    concerns=lambda case: case.is_valid and NEWEST_LLVM in case.llvm_versions(),
)
def accepts_layouts(case: LayoutCase, answer: Validity, expected: Validity) -> None:
    """A data layout is accepted if that version of LLVM and all later ones accept it."""
    _expect_validity(answer, expected)


@suite.requirement(
    "gep.layout.rejects",
    Level.CORE,
    READ_LAYOUT,
    _STRINGS,
    concerns=lambda case: not case.is_valid and case.llvm_versions() == EVERY_LLVM,
    controls=_CONTROLS,
)
def rejects_layouts(case: LayoutCase, answer: Validity, expected: Validity) -> None:
    """A string is rejected if no version of LLVM takes it for a data layout."""
    _expect_validity(answer, expected)


@suite.requirement(
    "gep.layout.same-as-llvm",
    Level.EXACT,
    READ_LAYOUT,
    _STRINGS,
    concerns=lambda case: case.llvm_versions() != EVERY_LLVM,
    controls=_CONTROLS,
)
def reads_layouts_as_llvm(case: LayoutCase, answer: Validity, expected: Validity) -> None:
    """Where versions of LLVM differ on a string, the verdict is that of the declared version."""
    _expect_validity(answer, expected)


_PROPERTIES = family(
    "properties",
    lambda context: PointerCase(data_layout=_valid_layout(context), type=context.pointer()),
    also=(*LAYOUT_FEATURES, "address-space"),
    golden=60,
    bulk=300,
    examples=[PointerCase(data_layout=text, type=Pointer(7)) for text in TARGET_LAYOUTS],
)


@suite.requirement("gep.layout.properties", Level.CORE, PROPERTIES, _PROPERTIES)
def reads_properties(case: PointerCase, answer: Properties, expected: Properties) -> None:
    """The last specification of each kind holds, and an unlisted address space is like 0."""
    names = Properties.__struct_fields__
    _expect_given(answer, expected, dict.fromkeys(names, "properties"))


def has_sizes(case: TypeCase, answer: Sizes, expected: Sizes) -> None:
    unpadded = _PADDING if as_type(case.type).is_aggregate else "size"
    _expect_given(answer, expected, {"alloc": _PADDING, "bits": unpadded, "store": unpadded})


def has_alignment(case: TypeCase, answer: Alignments, expected: Alignments) -> None:
    _expect_given(answer, expected, {"abi": _PADDING})


def has_preferred_alignment(case: TypeCase, answer: Alignments, expected: Alignments) -> None:
    if answer.abi != expected.abi:  # That is reported already, and moves this one too.
        raise Inconclusive
    _expect_given(answer, expected, {"preferred": "alignment.preferred"})


def _type_case(draw: Callable[[GepContext], TypeData], context: GepContext) -> TypeCase:
    type = draw(context)
    return TypeCase(data_layout=context.layout(type, relevance=0.6), type=type)


def _require_layout_of(
    kind: str,
    draw: Callable[[GepContext], TypeData],
    *,
    needs: Iterable[str] = (),
    also: Iterable[str],
    size: str,
    alignment: str,
    examples: Iterable[TypeData] = (),
    bulk: int = 200,
) -> None:
    cases = family(
        kind,
        partial(_type_case, draw),
        also=(*needs, *also),
        golden=42,
        bulk=bulk,
        examples=[TypeCase(type=type) for type in examples],
    )
    preferred = f"The preferred alignments of {kind.replace('-', ' ')} are LLVM's."
    require(f"size.{kind}", size, SIZE, cases, has_sizes, needs)
    require(f"alignment.{kind}", alignment, ALIGNMENT, cases, has_alignment, needs)
    name = f"preferred-alignment.{kind}"
    require(name, preferred, ALIGNMENT, cases, has_preferred_alignment, needs, Level.EXACT)


_INTEGERS: Final = ("odd-integer", "wide-integer", "integer-alignment")
_POINTERS: Final = ("address-space", "pointer-layout", "index-width", "odd-pointer-width")

_require_layout_of(
    "integers",
    GepContext.integer,
    also=_INTEGERS,
    size="An integer is stored in whole bytes, and allocated in multiples of its alignment.",
    alignment="An integer is aligned as the next specified width, or else as the widest.",
    examples=map(Int, (1, 8, 16, 32, 64, 128, 1 << 23)),
)
_require_layout_of(
    "floats",
    GepContext.floating_point,
    needs=["float"],
    also=("exotic-float", "float-alignment", "integer-alignment"),
    size="A float has the size of its format, padded to its alignment.",
    alignment="A float is aligned as its width is specified, or else to a power of two.",
    examples=[Float("half"), Float("x86_fp80"), Float("fp128"), Float("float"), Float("double")],
    bulk=100,
)
_require_layout_of(
    "pointers",
    GepContext.pointer,
    needs=["pointer"],
    also=_POINTERS,
    size="A pointer has the size of its address space, or else that of address space 0.",
    alignment="A pointer has the alignment of its address space, or else that of address space 0.",
)
_require_layout_of(
    "vectors",
    GepContext.vector,
    needs=["vector"],
    also=(*_INTEGERS, *_POINTERS, "exotic-float", "scalable-vector", "vector-alignment"),
    size="The lanes of a vector are packed bit against bit, and only the whole is padded.",
    alignment="A vector is aligned as its total width is specified, or else to a power of two.",
    examples=[Vector(2, Int(32)), Vector(4, Int(32)), Vector(3, Int(32)), Vector(16, Int(1))],
    bulk=300,
)
_require_layout_of(
    "arrays",
    GepContext.array,
    needs=["array"],
    also=(*_INTEGERS, "empty-aggregate", "huge-type", "aggregate-alignment"),
    size="An array is its count times the alloc size of its element.",
    alignment="An array is aligned as its element, even if it is empty.",
)
_require_layout_of(
    "structs",
    GepContext.struct,
    needs=["struct"],
    also=(*_INTEGERS, "empty-aggregate", "packed-struct", "aggregate-alignment"),
    size="A struct ends after its last field, padded to the strictest of their alignments.",
    alignment="A struct is aligned as its strictest field or as `a` says, unless it is packed.",
    examples=[Structure(()), Structure((Int(8), Int(64)))],
    bulk=300,
)
_require_layout_of(
    "mixed-types",
    GepContext.any,
    also=EVERYTHING,
    size="Sizes are right for any nesting of types under any layout.",
    alignment="Alignments are right for any nesting of types under any layout.",
    bulk=300,
)


def _struct_case(context: GepContext) -> StructCase:
    type = context.struct(12)
    return StructCase(data_layout=context.layout(type), type=type)


@suite.requirement(
    "gep.fields.padded",
    Level.CORE,
    FIELDS,
    family("fields", _struct_case, also=everything_but("packed-struct"), bulk=300),
    needs=["struct"],
)
def fields_are_aligned(case: StructCase, answer: FieldOffsets, expected: FieldOffsets) -> None:
    """A field starts at the first multiple of its alignment after the alloc size of the last."""
    expect_equal(_PADDING, "field offsets", actual=answer.offsets, expected=expected.offsets)


@suite.requirement(
    "gep.fields.packed",
    Level.CORE,
    FIELDS,
    family("packed-fields", _struct_case, about=["packed-struct"], also=EVERYTHING),
    needs=["struct", "packed-struct"],
)
def packed_fields_abut(case: StructCase, answer: FieldOffsets, expected: FieldOffsets) -> None:
    """In a packed struct no field is aligned, but each still takes its alloc size."""
    fields_are_aligned(case, answer, expected)
