"""Getelementptrs: well typed, with exactly one fault, with constant offsets, and in chains."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Final

from msgspec.structs import replace

from llconform.cases.gep.addresses import GepCase, OffsetCase
from llconform.cases.gep.chains import FLAGS, ChainCase, Step
from llconform.cases.gep.paths import Index, constant_index, containers, is_addressable
from llconform.cases.gep.types import (
    Array,
    Float,
    Int,
    Pointer,
    Structure,
    TypeData,
    Vector,
    as_type,
    children,
)
from llconform.cases.shrinking import replaced
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model.types import PointerType
from llconform.strategies.gep.context import GepContext

_INDEX_WIDTHS: Final = (32, 64, 8, 16, 1, 128, 7, 33, 65, 63)
_LANES: Final = (2, 1, 4, 3, 16)


class _IndexGenerator:
    """Chooses constant indices that lead into a type."""

    def __init__(self, context: GepContext, data_layout: str, pointer: Pointer) -> None:
        self._context = context
        self._choices = context.choices
        self._layout = DataLayout.parse(data_layout, context.version)
        self._index_bits = self._layout.index_bits(pointer.address_space)
        self._other_widths = [
            bits
            for bits in _INDEX_WIDTHS
            if ("narrow-index" if bits < self._index_bits else "wide-index") in context.features
        ]

    def path(self, source: TypeData, *, whole_bytes: bool = True) -> tuple[Index, ...]:
        indices: list[Index] = []
        current: TypeData = Array(0, source)
        if self._context.uses("no-indices", 0.02):
            return ()
        while self._can_enter(current, whole_bytes) and not (indices and self._choices.chance(0.1)):
            if isinstance(current, Structure):
                field = self._field(current)
                indices.append(constant_index(32, field))
                current = current.elements[field]
            else:
                assert isinstance(current, (Array, Vector))
                indices.append(self._element(current))
                current = current.element
        return tuple(indices)

    def _can_enter(self, type: TypeData, whole_bytes: bool) -> bool:
        if not isinstance(type, Vector):
            return bool(children(type))
        features, lane = self._context.features, as_type(type.element)
        is_padded = self._layout.alloc_size(lane) != self._layout.store_size(lane)
        return (
            "lane-index" in features
            and ("padded-lane" in features or not is_padded)
            and (not whole_bytes or is_addressable(self._layout, type))
        )

    def _field(self, struct: Structure) -> int:
        """Often one that can be entered, and seldom the first, which is always at offset 0."""
        inner = [field for field, type in enumerate(struct.elements) if children(type)]
        if inner and self._choices.chance(0.6):
            return self._choices.pick(inner)
        return max(self._choices.below(len(struct.elements)) for _ in range(2))

    def _element(self, container: Array | Vector) -> Index:
        choices, uses = self._choices, self._context.uses
        bits = self._index_bits
        if self._other_widths and choices.chance(0.4):
            bits = choices.pick(self._other_widths)
        if uses("wrap-around", 0.3):
            number = self._extreme(bits, self._layout.alloc_size(as_type(container.element)))
        elif bits < self._index_bits // 2 + 1 and choices.chance(0.3):
            number = self._extreme(bits, 1)
        elif container.count and choices.chance(0.3):
            number = container.count + choices.between(-1, 1)
        else:
            number = choices.below(10)
        index = constant_index(bits, -number if uses("negative-index", 0.3) else number)
        if index.number < 0 and "negative-index" not in self._context.features:
            return constant_index(bits, ~index.number)
        return index

    def _extreme(self, bits: int, stride: int) -> int:
        """Near where the index, or its product with the stride, outgrows some width."""
        choices = self._choices
        if choices.chance(0.2):
            return choices.bits(bits)
        edge = 1 << choices.pick((bits - 1, self._index_bits - 1, self._index_bits, 31, 32, 53))
        return edge // choices.pick((1, max(1, stride))) + choices.between(-2, 1)


def offset_case(
    context: GepContext,
    source: TypeData | None = None,
    *,
    max_size: int = 10,
    relevance: float = 0.4,
) -> OffsetCase:
    source = source or context.any(max_size)
    pointer = context.pointer()
    layout = context.layout(source, pointer, relevance=relevance)
    indices = _IndexGenerator(context, layout, pointer).path(source)
    return OffsetCase(data_layout=layout, source=source, pointer=pointer, indices=indices)


def chain_case(context: GepContext) -> ChainCase:
    choices, pointer = context.choices, context.pointer()
    sources = [context.any(choices.pick((1, 1, 4))) for _ in choices.repeat(1, 3)]
    layout = context.layout(pointer, *sources)
    indices = _IndexGenerator(context, layout, pointer)
    # Most steps agree on their flags, or there would be nothing to keep.
    usual = [flag for flag in FLAGS if context.uses(flag, 0.6)]
    steps = []
    for source in sources:
        flags = [flag for flag in FLAGS if (flag in usual) != context.uses(flag, 0.15)]
        if "inbounds" in flags and "nusw" in flags:  # The first implies the second.
            flags.remove("nusw")
        steps.append(Step(tuple(flags), source, indices.path(source)))
    return ChainCase(data_layout=layout, pointer=pointer, steps=tuple(steps))


def gep_case(context: GepContext, max_size: int = 10) -> GepCase:
    """Well typed, with any mix of scalars and vectors, constants and variables."""
    choices, uses = context.choices, context.uses
    is_vector = max_size > 1 and uses("vector", 0.1)
    source = context.vector() if is_vector else context.any(max_size)
    pointer = context.pointer()
    lanes = Vector(choices.pick(_LANES), pointer, uses("scalable-vector", 0.2))
    path = _IndexGenerator(context, "", pointer).path(source, whole_bytes=False)
    indices = [
        _varied(context, index, lanes, is_field=isinstance(container, Structure))
        for container, index in containers(source, path)
    ]
    base = lanes if uses("vector-of-pointers", 0.4) else pointer
    return GepCase(source=source, pointer=base, indices=tuple(indices))


def _varied(context: GepContext, index: Index, lanes: Vector, *, is_field: bool) -> Index:
    if not is_field and context.uses("variable-index", 0.3):
        index = replace(index, value=None)
    if (is_field and lanes.scalable) or not context.uses("vector-index", 0.3):
        return index
    index = replace(index, type=replace(lanes, element=index.type))
    if index.value is None or is_field:
        return index
    if lanes.scalable:  # The one constant that every version can write.
        return replace(index, value="0")
    return _uneven(index) if lanes.count > 1 and context.choices.chance(0.5) else index


def _uneven(index: Index) -> Index:
    assert isinstance(index.type, Vector)
    others = [str(index.number)] * (index.type.count - 1)
    return replace(index, value=(*others, str(0 if index.number else -1 if index.bits == 1 else 1)))


def ill_typed_case(context: GepContext) -> GepCase:
    """A well-typed getelementptr, changed so that it breaks one rule."""
    case = gep_case(context)
    faults = context.choices.shuffled(_FAULTS)
    return next(
        context.choices.pick(broken)
        for fault in faults
        if (broken := [each for each in fault(case) if each.fault])
    )


def repaired(case: GepCase) -> GepCase:
    """A well-typed getelementptr that has as much as it can of an ill-typed one."""

    def candidates() -> Iterator[GepCase]:
        if not isinstance(as_type(case.pointer).scalar, PointerType):
            yield replace(case, pointer=Pointer())
        for position, index in enumerate(case.indices):
            for number, bits in product((index.number, 0), (case.index_bits, 32)):
                indices = replaced(case.indices, position, constant_index(bits, number))
                yield replace(case, indices=indices)
        for length in reversed(range(len(case.indices))):
            yield replace(case, indices=case.indices[:length])
        yield replace(case, pointer=Pointer(), indices=())

    return next(each for each in candidates() if not each.fault)


def _at_fields(case: GepCase, changes: Callable[[Structure, Index], list[Index]]) -> list[GepCase]:
    return [
        replace(case, indices=replaced(case.indices, position, changed))
        for position, (container, index) in enumerate(containers(*case.path))
        if isinstance(container, Structure)
        for changed in changes(container, index)
    ]


def _field_out_of_range(case: GepCase) -> list[GepCase]:
    return _at_fields(
        case,
        lambda struct, index: [
            replace(index, value=str(field))
            for field in (len(struct.elements), -1, len(struct.elements) + 256)
        ],
    )


def _field_not_i32(case: GepCase) -> list[GepCase]:
    return _at_fields(
        case, lambda _, index: [constant_index(bits, index.number) for bits in (64, 16)]
    )


def _field_not_constant(case: GepCase) -> list[GepCase]:
    def changes(struct: Structure, index: Index) -> list[Index]:
        can_differ = (
            isinstance(index.type, Vector) and min(index.type.count, len(struct.elements)) > 1
        )
        return [replace(index, value=None), *([_uneven(index)] * 3 if can_differ else [])]

    return _at_fields(case, changes)


def _index_into_scalar(case: GepCase) -> list[GepCase]:
    return [replace(case, indices=(*case.indices, constant_index(32, 0)))]


def _lane_counts_differ(case: GepCase) -> Iterator[GepCase]:
    for position, index in enumerate(case.indices):
        if isinstance(index.type, Vector):
            longer = replace(index.type, count=index.type.count + 1)
            for type in (longer, replace(index.type, scalable=not index.type.scalable)):
                value = "0" if type.scalable else str(index.number)
                changed = replace(
                    case, indices=replaced(case.indices, position, Index(type, value))
                )
                if changed.fault == "lane-counts-differ":
                    yield changed


def _operand_of_wrong_kind(case: GepCase) -> Iterator[GepCase]:
    yield replace(case, pointer=Int(64))
    for type in (Float("float"), Pointer()):
        yield replace(case, indices=(Index(type, None), *case.indices[1:]))


_FAULTS: Final[tuple[Callable[[GepCase], Iterable[GepCase]], ...]] = (
    _index_into_scalar,
    *[_field_out_of_range, _field_not_i32, _field_not_constant, _lane_counts_differ] * 2,
    _operand_of_wrong_kind,
)
