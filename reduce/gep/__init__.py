"""Reduces a data layout, and the type or the getelementptrs that a case has under it."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product, takewhile

from msgspec.structs import replace

from llconform.cases.gep.addresses import GepCase, OffsetCase
from llconform.cases.gep.chains import FLAGS, ChainCase, Step
from llconform.cases.gep.layouts import LayoutCase, TypedCase
from llconform.cases.gep.paths import Index
from llconform.cases.gep.sizes import PointerCase, StructCase, TypeCase
from llconform.cases.gep.types import (
    Int,
    Pointer,
    Structure,
    TypeData,
    Vector,
    children,
    with_scalars,
)
from llconform.cases.shrinking import deletions, replaced
from llconform.reduce.cases import reduces
from llconform.reduce.gep.layouts import simpler_layouts
from llconform.reduce.gep.paths import canonical_paths, simpler_paths
from llconform.reduce.gep.types import CANONICAL_TYPES, PLAIN_SCALARS, simpler_types


@reduces(LayoutCase)
def simpler_cases(case: LayoutCase) -> Iterator[LayoutCase]:
    """Each is meant for every version of LLVM that the case is."""
    versions = case.llvm_versions()
    layouts = (replace(case, data_layout=text) for text in simpler_layouts(case.data_layout))
    for simpler in _typed_candidates(case, layouts) if isinstance(case, TypedCase) else layouts:
        if _asks_the_same(simpler, case):
            others = simpler.llvm_versions()
            if others.start <= versions.start and versions.stop <= others.stop:
                yield simpler


def _asks_the_same(simpler: LayoutCase, case: LayoutCase) -> bool:
    match simpler:
        case StructCase():
            return isinstance(simpler.type, Structure)
        case PointerCase():
            return isinstance(simpler.type, Pointer)
        case OffsetCase():
            return simpler.has_offset
        case GepCase():
            return isinstance(case, GepCase) and simpler.fault == case.fault
        case ChainCase():
            return all(step_case.has_offset for step_case in simpler.step_cases)
    return True


def _typed_candidates(case: TypedCase, layouts: Iterator[LayoutCase]) -> Iterator[LayoutCase]:
    for canonical in takewhile(case.__ne__, _canonical_cases(case)):
        for each in (replace(canonical, data_layout=""), canonical):
            if each.features() <= case.features():
                yield each
    yield from (each for each in layouts if each.is_valid)
    if case not in _canonical_cases(case):
        yield from _with_simpler_subject(case)
    if (moved := _in_address_space_zero(case)) != case:
        yield moved
    # A type that is awkward by default can often do the work of the whole layout.
    for scalar in PLAIN_SCALARS if case.data_layout else ():
        yield _with_scalars(replace(case, data_layout=""), partial(lambda new, _: new, scalar))


def _canonical_cases(case: TypedCase) -> Iterator[TypedCase]:
    """The case with each of a few tiny subjects, in a fixed order.

    Small steps stall wherever the figures happen to line up, so that one defect would end at many
    cases. Going straight to the first of these that fails brings those together.
    """
    match case:
        case StructCase():
            for packed, type in product((False, True), CANONICAL_TYPES):
                yield replace(case, type=Structure((Int(8), type, Int(8)), packed))
        case TypeCase():
            yield from (replace(case, type=type) for type in CANONICAL_TYPES)
        case OffsetCase():
            for source, indices in canonical_paths(case.index_bits):
                yield replace(case, source=source, indices=indices)
        case ChainCase():
            paths = list(canonical_paths(case.index_bits))
            yield from (replace(case, steps=(Step((), *path),)) for path in paths)
            # Two steps over bytes, each with any of the flags that this chain has.
            bytewise = [path for path in paths if path[0] == Int(8)]
            present = [(flag,) for flag in FLAGS if flag in case.features()]
            steps = [Step(flags, *path) for path in bytewise for flags in ((), *present)]
            yield from (replace(case, steps=pair) for pair in product(steps, steps))


def _with_simpler_subject(case: TypedCase) -> Iterator[TypedCase]:
    match case:
        case PointerCase():
            yield from [replace(case, type=Pointer())] * bool(case.type.address_space)
        case TypeCase():
            yield from (replace(case, type=type) for type in simpler_types(case.type))
        case GepCase():
            pointers = (Pointer(), *children(case.pointer))
            plainer = [replace(case, pointer=pointer) for pointer in pointers]
            yield from filter(case.__ne__, (*plainer, _with_lanes(case, 1), _with_lanes(case, 2)))
            for source, indices in simpler_paths(case.path, case.index_bits):
                yield replace(case, source=source, indices=indices)
        case ChainCase():
            yield from (replace(case, steps=steps) for steps in deletions(case.steps) if steps)
            for position, step in enumerate(case.steps):
                simpler = [replace(step, flags=flags) for flags in deletions(step.flags)]
                paths = simpler_paths((step.source, step.indices), case.index_bits)
                for each in (*simpler, *(Step(step.flags, *path) for path in paths)):
                    yield replace(case, steps=replaced(case.steps, position, each))


def _with_lanes(case: GepCase, most: int) -> GepCase:
    """The operands that are vectors can only be shortened together."""

    def shortened(type: TypeData) -> TypeData:
        return replace(type, count=min(most, type.count)) if isinstance(type, Vector) else type

    def value(index: Index) -> str | tuple[str, ...] | None:
        if not isinstance(index.value, tuple):
            return index.value
        return index.value[:most] if len(set(index.value[:most])) > 1 else index.value[0]

    indices = tuple(Index(shortened(index.type), value(index)) for index in case.indices)
    return replace(case, pointer=shortened(case.pointer), indices=indices)


def _with_scalars(case: TypedCase, change: Callable[[TypeData], TypeData]) -> TypedCase:
    match case:
        case TypeCase():
            return replace(case, type=with_scalars(case.type, change))
        case GepCase():
            return replace(case, source=with_scalars(case.source, change))
    assert isinstance(case, ChainCase)
    steps = (replace(step, source=with_scalars(step.source, change)) for step in case.steps)
    return replace(case, steps=tuple(steps))


def _in_address_space_zero(case: TypedCase) -> TypedCase:
    """With every pointer, and every specification for one, moved there."""

    def move(scalar: TypeData) -> TypeData:
        return Pointer() if isinstance(scalar, Pointer) else scalar

    case = _with_scalars(replace(case, data_layout=re.sub(r"\bp\d+", "p", case.data_layout)), move)
    if isinstance(case, GepCase | ChainCase):
        return replace(case, pointer=with_scalars(case.pointer, move))
    return case
