"""Type-based alias analysis.

An access tag names a base type, an access type and an offset. Stepping from the base type into the
field at the offset, and from a scalar to its parent, must pass the access type on the way to a
root. There are two formats of type, and a tag's access type says which all of its types are in:

    !{name, field, offset, ...}                        a scalar has its parent as its one field
    !{parent, size, name, field, offset, size, ...}    the sized format, whose tags have a size too
"""

from bisect import bisect_right
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from llconform.reference.graph import DominatorTree
from llconform.reference.ir.layout.offsets import unsigned
from llconform.reference.ir.model.constants import ConstantInt
from llconform.reference.ir.model.metadata import MDNode, MDString, MDTuple, ValueAsMetadata
from llconform.reference.ir.model.module import Module
from llconform.reference.ir.model.types import I64, IntType
from llconform.reference.ir.verifier.checks.metadata.attachments import Attachment
from llconform.reference.ir.verifier.context import Context
from llconform.reference.ir.verifier.nodes import integer, number, operands
from llconform.reference.ir.verifier.rules import Checklist

ON_INSTRUCTION = Checklist()


class _Place(NamedTuple):
    """A step of a path, with all that decides the steps after it."""

    type: MDNode
    offset: int
    offset_type: IntType
    is_sized: bool


class _Tag(NamedTuple):
    base: MDNode
    access: MDNode
    offset: ConstantInt
    is_sized: bool

    @property
    def start(self) -> _Place:
        return _Place(self.base, self.offset.value, self.offset.type, self.is_sized)


class _Field(NamedTuple):
    type: MDNode
    offset: ConstantInt


def _with_path(node: MDNode) -> MDNode:
    """A tag, given one or, as old text has it, just a scalar type."""
    parts = operands(node)
    if not parts or (len(parts) >= 3 and isinstance(parts[0], MDNode)):
        return node
    scalar, flag = (MDTuple(parts[:2]), parts[2:]) if len(parts) == 3 else (node, ())
    return MDTuple([scalar, scalar, ValueAsMetadata(ConstantInt(I64, 0)), *flag])


def _read_tag(node: MDNode) -> _Tag | None:
    match operands(_with_path(node)):
        case [MDNode() as base, MDNode() as access, start, *rest] if offset := integer(start):
            is_sized = len(operands(access)) >= 3 and isinstance(operands(access)[0], MDNode)
            if is_sized and not (rest and integer(rest.pop(0))):
                return None
            if [number(is_constant) for is_constant in rest] in ([], [0], [1]):
                return _Tag(base, access, offset, is_sized)
    return None


def _is_root(type: MDNode) -> bool:
    return len(operands(type)) < 2


def _known_scalars(_: Module) -> dict[MDNode, bool]:
    return {}


def _is_scalar(type: MDNode, context: Context) -> bool:
    known = context.fact(_known_scalars, context.module)
    chain, link, answer = [], type, False
    while link not in known:
        known[link] = False  # As it is if the chain comes back to it.
        chain.append(link)
        match operands(link):
            case [MDString(), MDNode() as link, *rest] if [*map(number, rest)] in ([], [0]):
                if answer := _is_root(link):
                    break
            case _:
                break
    else:
        answer = known[link]
    known.update(dict.fromkeys(chain, answer))
    return known[type]


def _fields(format: tuple[MDNode, bool]) -> list[_Field] | None:
    """The fields of a type in the plain or the sized format; None if it is malformed."""
    type, is_sized = format
    parts = operands(type)
    if is_sized:
        types, offsets = parts[3::3], parts[4::3]
        well_formed = len(parts) % 3 == 0 and all(map(integer, (parts[1], *parts[5::3])))
    else:
        types, offsets = parts[1::2], parts[2::2]
        well_formed = len(parts) % 2 == 1 and isinstance(parts[0], MDString)
    fields = [
        _Field(field, offset)
        for field, offset in zip(types, map(integer, offsets), strict=False)
        if isinstance(field, MDNode) and offset
    ]
    ascend = all(
        one.offset.type is other.offset.type and one.offset.value <= other.offset.value
        for one, other in pairwise(fields)
    )
    return fields if well_formed and ascend and len(fields) == len(types) else None


def _fields_at(place: _Place, context: Context) -> list[_Field] | None:
    fields = context.fact(_fields, (place.type, place.is_sized))
    return None if fields and fields[0].offset.type is not place.offset_type else fields


def _next_place(place: _Place, context: Context) -> _Place | None:
    """The field at the offset, or a scalar's parent. None if there is none."""
    parts, offset = operands(place.type), place.offset
    if _is_scalar(place.type, context):
        if offset:
            return None
        if len(parts) == 2 and isinstance(parts[1], MDNode):
            return place._replace(type=parts[1])
    fields = _fields_at(place, context)
    if fields == [] and isinstance(parts[0], MDNode):
        # LLVM takes the parent for a field, and the size for its offset.
        rest = unsigned(offset - (number(parts[1]) or 0), place.offset_type.bits)
        return place._replace(type=parts[0], offset=rest)
    if fields and (count := bisect_right(fields, offset, key=lambda each: each.offset.value)):
        field = fields[count - 1]
        return place._replace(type=field.type, offset=offset - field.offset.value)
    return None


def _with_sound_paths(tags: list[_Tag], context: Context) -> Iterator[_Tag]:
    """Paths that meet go on together, so they form a tree, in which each step is taken once."""
    top, at_root, stuck = range(3)
    previous: list[list[int]] = [[at_root, stuck], [], []]
    numbers: dict[_Place, int] = {}
    for tag in tags:
        place: _Place | None = tag.start
        path: dict[MDNode, _Place] = {}
        while place and not (place in numbers or place.type in path or _is_root(place.type)):
            path[place.type] = place
            place = _next_place(place, context)
        end = numbers.get(place, at_root if _is_root(place.type) else stuck) if place else stuck
        for each in reversed(path.values()):
            previous[end].append(len(previous))
            numbers[each] = end = len(previous)
            previous.append([])
    tree = DominatorTree(previous)
    for tag in tags:
        access = tag.start._replace(type=tag.access, offset=0)
        start = numbers.get(tag.start, top)
        if access in numbers and tree.dominates(numbers[access], start):
            # In the sized format, LLVM goes no further than the access type.
            is_whole = tag.is_sized and _fields_at(access, context) is not None
            if is_whole or tree.dominates(at_root, start):
                yield tag


def _has_cycle(tags: list[_Tag]) -> bool:
    graph: dict[MDNode, list[MDNode]] = {}
    pending = [tag.base for tag in tags]
    while pending:
        if (type := pending.pop()) not in graph:
            parts = () if _is_root(type) else operands(type)
            graph[type] = [each for each in parts if isinstance(each, MDNode)]
            pending += graph[type]
    try:
        TopologicalSorter(graph).prepare()
    except CycleError:
        return True
    return False


def _sound_tags(context: Context) -> set[_Tag]:
    attached = (each.attachments for each in context.module.instructions())
    nodes = dict.fromkeys(each["tbaa"] for each in attached if "tbaa" in each)
    tags = [tag for node in nodes if (tag := context.fact(_read_tag, node))]
    # No path may meet a type twice, which cannot be seen on one that is shared.
    groups = [[tag] for tag in tags] if _has_cycle(tags) else [tags]
    return {tag for group in groups for tag in _with_sound_paths(group, context)}


@ON_INSTRUCTION.rule("tbaa.tag", "tbaa")
def tbaa_tag(attachment: Attachment, context: Context) -> bool:
    """A `!tbaa` must hold two types, an offset, a size if they have one, and at most a flag."""
    return context.fact(_read_tag, attachment.node) is not None


@ON_INSTRUCTION.rule("tbaa.access-type", "tbaa")
def tbaa_access_type(attachment: Attachment, context: Context) -> bool:
    """The access type of a `!tbaa` must be a scalar, whose parents lead to a root."""
    tag = context.fact(_read_tag, attachment.node)
    return tag is None or tag.is_sized or _is_scalar(tag.access, context)


@ON_INSTRUCTION.rule("tbaa.path", "tbaa")
def tbaa_path(attachment: Attachment, context: Context) -> bool:
    """The offset of a `!tbaa` must lead through well-formed types to its access type."""
    tag = context.fact(_read_tag, attachment.node)
    return tag is None or tag in context.fact(_sound_tags, context)
