"""Cases about one getelementptr: its type, and its offset."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import starmap

from msgspec import UNSET, Struct, UnsetType

from llconform.cases.gep.layouts import TypedCase
from llconform.cases.gep.paths import (
    Index,
    Path,
    containers,
    index_fault,
    is_addressable,
    path_features,
    path_terms,
)
from llconform.cases.gep.types import (
    Pointer,
    TypeData,
    Vector,
    as_type,
)
from llconform.reference.ir.layout import offsets
from llconform.reference.ir.model.constants import ConstantInt, aggregate, splat
from llconform.reference.ir.model.type_rules import gep_indexed_type, gep_result_type, lanes
from llconform.reference.ir.model.types import IntType, PointerType, Type, VectorType
from llconform.reference.ir.model.values import Value


def _operand(index: Index) -> Value:
    type = as_type(index.type)
    if index.value is None or not isinstance(type.scalar, IntType):
        return Value(type)
    if isinstance(index.value, tuple):
        return aggregate(type, [ConstantInt(type.scalar, int(lane)) for lane in index.value])
    constant = ConstantInt(type.scalar, index.number)
    return splat(type, constant) if isinstance(type, VectorType) else constant


def index_text(index: Index, variable: str) -> str:
    type = as_type(index.type)
    if index.value is None:
        return f"{type} {variable}"
    if not isinstance(type, VectorType):
        return f"{type} {index.value}"
    if index.value == "0":
        return f"{type} zeroinitializer"
    values = index.value if isinstance(index.value, tuple) else [index.value] * type.count
    return f"{type} <{', '.join(f'{type.element} {value}' for value in values)}>"


def wraps(terms: Sequence[offsets.Term], index_bits: int) -> bool:
    exact = sum(index.value * stride for index, stride in terms)
    return exact != offsets.offset(terms, index_bits)


class GepCase(TypedCase, frozen=True, kw_only=True):
    """`getelementptr source, pointer %p, indices...`, which need not be well typed."""

    source: TypeData
    #: A pointer, or a vector of pointers.
    pointer: TypeData = Pointer()
    indices: tuple[Index, ...]

    @property
    def path(self) -> Path:
        return self.source, self.indices

    @property
    def address_space(self) -> int:
        pointer = as_type(self.pointer).scalar
        return pointer.address_space if isinstance(pointer, PointerType) else 0

    @property
    def index_bits(self) -> int:
        return self.layout.index_bits(self.address_space)

    @cached_property
    def fault(self) -> str | None:
        """The first rule that the instruction breaks, if it is ill typed."""
        pointer, *indices = map(as_type, (self.pointer, *(index.type for index in self.indices)))
        if not isinstance(pointer.scalar, PointerType):
            return "base-not-pointer"
        if not all(isinstance(type.scalar, IntType) for type in indices):
            return "index-not-integer"
        if len({lanes(type) for type in (pointer, *indices)} - {None}) > 1:
            return "lane-counts-differ"
        return next(filter(None, starmap(index_fault, containers(*self.path))), None)

    @property
    def indexed_type(self) -> Type | None:
        """What the result points at; None if the instruction is ill typed."""
        if self.fault:
            return None
        source = as_type(self.source, self.typed_pointers)
        return gep_indexed_type(source, [_operand(index) for index in self.indices])

    @property
    def result_type(self) -> Type:
        operands = [_operand(index) for index in self.indices]
        return gep_result_type(as_type(self.source), Value(as_type(self.pointer)), operands)

    def types(self) -> Iterable[TypeData]:
        return (self.source,)

    def extents(self) -> Mapping[str, int]:
        return {"index-bits": max([self.index_bits, *(index.bits for index in self.indices)])}

    def _all_features(self) -> Iterator[str]:
        operands = (self.pointer, *(index.type for index in self.indices))
        yield from super()._all_features()
        yield from path_features(self.layout, self.index_bits, self.path)
        yield from ["address-space"] * (self.address_space != 0)
        yield from ["vector-of-pointers"] * isinstance(self.pointer, Vector)
        yield from ["scalable-vector"] * any(as_type(type).is_scalable for type in operands)
        yield from ["no-indices"] * (not self.indices)
        yield from ("ill-typed", self.fault) if self.fault else ()

    def ir(self) -> str:
        source = as_type(self.source, self.typed_pointers)
        scalar = PointerType(self.address_space, source if self.typed_pointers else None)
        base = as_type(self.pointer)
        pointer = f"{base if self.fault == 'base-not-pointer' else base.with_scalar(scalar)} %p"
        indices = [index_text(index, f"%i{place}") for place, index in enumerate(self.indices)]
        variables = [text for text in indices if "%" in text]
        return self._module(
            f"define void @f({', '.join([pointer, *variables])}) {{",
            f"  %result = getelementptr {', '.join([str(source), pointer, *indices])}",
            "  ret void",
            "}",
        )


class OffsetCase(GepCase, frozen=True, kw_only=True):
    """A well-typed getelementptr of one pointer, whose indices are constants and not vectors."""

    pointer: Pointer = Pointer()

    @cached_property
    def terms(self) -> list[offsets.Term]:
        return path_terms(self.layout, self.path)

    @property
    def offset(self) -> int:
        """In bytes, as a signed number of the index width."""
        return offsets.offset(self.terms, self.index_bits)

    def _all_features(self) -> Iterator[str]:
        yield from super()._all_features()
        yield from ["wrap-around"] * wraps(self.terms, self.index_bits)

    @property
    def has_offset(self) -> bool:
        """False for what is not a proper case: ill typed, or pointing into the middle of a byte."""
        return not self.fault and all(
            is_addressable(self.layout, container) for container, _ in containers(*self.path)
        )

    def ir(self) -> str:
        """From a null pointer, so that `opt -passes=instsimplify` folds it to the offset."""
        source = as_type(self.source, self.typed_pointers)
        pointer = PointerType(self.address_space, source if self.typed_pointers else None)
        result = PointerType(self.address_space, self.indexed_type if self.typed_pointers else None)
        operands = [
            str(source),
            f"{pointer} null",
            *(index_text(each, "") for each in self.indices),
        ]
        return self._module(
            f"define i{self.index_bits} @offset() {{",
            f"  %address = getelementptr {', '.join(operands)}",
            f"  %offset = ptrtoint {result} %address to i{self.index_bits}",
            f"  ret i{self.index_bits} %offset",
            "}",
        )


class GepTypes(Struct, frozen=True):
    """The types of a getelementptr."""

    #: Null if the instruction is ill typed.
    result: TypeData | None
    #: What the result points at. Leave it out if the library does not say.
    indexed: TypeData | None = None
    #: Optional: the library's own message, if it rejects the instruction.
    error: str | UnsetType = UNSET


class Offset(Struct, frozen=True):
    #: In bytes: a signed number of the pointer's index width, in decimal.
    offset: str
