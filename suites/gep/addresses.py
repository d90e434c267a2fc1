"""What must hold of a getelementptr's type and of its offset."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Final

from llconform.cases.gep import OFFSET, TYPE
from llconform.cases.gep.addresses import GepCase, GepTypes, Offset, OffsetCase
from llconform.cases.gep.paths import constant_index
from llconform.cases.gep.types import Array, Int, Structure, Vector
from llconform.cases.outcomes import Level
from llconform.strategies.gep.addresses import gep_case, ill_typed_case, offset_case, repaired
from llconform.strategies.gep.context import GepContext
from llconform.suites.gep.families import EVERYTHING, family, require, suite
from llconform.suites.requirement import Controls, Declined, Mismatch, expect_equal

_OPERANDS: Final = ("variable-index", "narrow-index")
_TYPES = family("type", gep_case, also=EVERYTHING, golden=40, bulk=300)


def has_result_type(case: GepCase, answer: GepTypes, expected: GepTypes) -> None:
    if answer.result is None:
        message = "it rejects a well-typed getelementptr"
        raise Mismatch("type.refusal", message, expected, answer, error=answer.error or "")
    expect_equal("type.result", "result type", actual=answer.result, expected=expected.result)


for _feature, _also, _statement in (
    ("address-space", (), "The result is a pointer into the address space of the base."),
    ("vector-of-pointers", ("address-space",), "From a vector of pointers, the result is one too."),
    (
        "vector-index",
        ("address-space", "vector-of-pointers"),
        "One vector index makes the result a vector. A field's number may be a splat.",
    ),
    (
        "scalable-vector",
        ("vector", "lane-index", "vector-index", "vector-of-pointers"),
        "With a scalable operand the result is scalable, but not with a scalable source type.",
    ),
):
    _cases = family(
        f"type-{_feature}", gep_case, about=[_feature], also=_OPERANDS + _also, golden=15
    )
    require(f"type.{_feature}", _statement, TYPE, _cases, has_result_type, [_feature])


@suite.requirement("gep.type.result", Level.CORE, TYPE, _TYPES)
def result_type_is_right(case: GepCase, answer: GepTypes, expected: GepTypes) -> None:
    """The result type is right for any mix of scalars and vectors, constants and variables."""
    has_result_type(case, answer, expected)


@suite.requirement("gep.type.indexed", Level.CORE, TYPE, _TYPES)
def indexed_type_is_right(case: GepCase, answer: GepTypes, expected: GepTypes) -> None:
    """The first index steps over the source type, and each later one picks an element of it."""
    if answer.indexed is None:
        raise Declined
    expect_equal("type.indexed", "indexed type", actual=answer.indexed, expected=expected.indexed)


@suite.requirement(
    "gep.type.rejects",
    Level.CORE,
    TYPE,
    family("ill-typed", ill_typed_case, also=EVERYTHING, golden=60, bulk=300),
    needs=["ill-typed"],
    controls=Controls(
        lambda case: [repaired(case)] if case.fault else [], lambda types: types.result is not None
    ),
)
def rejects_ill_typed(case: GepCase, answer: GepTypes, expected: GepTypes) -> None:
    """A getelementptr is rejected if an index picks nothing, or its operands do not agree."""
    if (answer.result is None) != (expected.result is None):
        raise Mismatch("type.laxity", f"it accepts the fault {case.fault}", expected, answer)


def has_offset(case: object, answer: Offset, expected: Offset) -> None:
    expect_equal("offset", "offset", actual=answer.offset, expected=expected.offset)


def _into_small_type(context: GepContext) -> OffsetCase:
    return offset_case(context, max_size=6)


def _require_offsets(
    name: str,
    statement: str,
    about: Sequence[str] = (),
    also: Sequence[str] = (),
    *,
    generate: Callable[[GepContext], OffsetCase] = _into_small_type,
    examples: Iterable[OffsetCase] = (),
    golden: int = 20,
    bulk: int = 100,
) -> None:
    cases = family(
        f"offset-{name}",
        generate,
        about=about,
        also=also,
        golden=golden,
        bulk=bulk,
        examples=examples,
    )
    require(f"offset.{name}", statement, OFFSET, cases, has_offset, about)


def _into_vector(context: GepContext) -> OffsetCase:
    return offset_case(context, context.vector(), relevance=0.8)


def _example(layout: str, source: Array | Vector | Structure, *numbers: int) -> OffsetCase:
    indices = tuple(constant_index(32, number) for number in numbers)
    return OffsetCase(data_layout=layout, source=source, indices=indices)


_ELEMENTS: Final = ("odd-integer", "exotic-float", "integer-alignment", "float-alignment")

_require_offsets(
    "arrays",
    "An index counts alloc sizes: of the source type if it is the first, else of the element.",
    ["array"],
    _ELEMENTS,
    examples=[_example("", Array(5, Int(32)), 2, 3), _example("i16:64", Array(4, Int(16)), 0, 3)],
)
_require_offsets(
    "structs",
    "A field's number adds that field's offset.",
    ["struct"],
    _ELEMENTS,
    generate=offset_case,
)
_require_offsets(
    "packed-structs",
    "The fields of a packed struct lie at unaligned offsets.",
    ["packed-struct"],
    _ELEMENTS,
)
_require_offsets("negative-index", "An index is signed.", ["negative-index"])
_require_offsets(
    "narrow-index",
    "An index with fewer bits than the index width is sign-extended before it is multiplied.",
    ["narrow-index"],
    ["negative-index"],
)
_require_offsets(
    "wide-index",
    "An index with more bits than the index width is truncated.",
    ["wide-index"],
    ["negative-index", "wrap-around", "pointer-layout"],
)
_require_offsets(
    "wrap-around",
    "Products and sums wrap in the index width, and the offset is read as signed.",
    ["wrap-around"],
    ["negative-index", "pointer-layout", "odd-pointer-width", "huge-type"],
)
_require_offsets(
    "index-width",
    "The index width is that of the pointer's address space, and may be less than its size.",
    ["pointer-layout", "index-width"],
    ["address-space", "odd-pointer-width", "wrap-around", "negative-index", "wide-index"],
    generate=partial(offset_case, max_size=2, relevance=0.9),
)
_require_offsets(
    "lanes",
    "An index into a vector counts lanes.",
    ["vector", "lane-index"],
    ["negative-index", "odd-integer", "vector-alignment"],
    generate=_into_vector,
    bulk=60,
)
_require_offsets(
    "over-aligned-lanes",
    "The lanes of a vector have no padding between them, whatever their type's alignment.",
    ["vector", "lane-index", "padded-lane"],
    [*_ELEMENTS, "pointer-layout"],
    generate=_into_vector,
    examples=[_example("i8:8-i16:64", Vector(4, Int(16)), 0, 3)],
    bulk=25,
)
_require_offsets(
    "mixed",
    "The offset is right for any indices into any type under any layout.",
    also=EVERYTHING,
    generate=offset_case,
    golden=80,
    bulk=500,
)
