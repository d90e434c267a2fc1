"""Type-based alias analysis.

An access tag names a base type, an access type and an offset. Stepping from the base type into the
field at the offset, and from a scalar to its parent, must pass the access type on the way to a
root. There are two formats of type, and a tag's access type says which all of its types are in:

    !{name, field, offset, ...}                        a scalar has its parent as its one field
    !{parent, size, name, field, offset, size, ...}    the sized format, whose tags have a size too
"""

from itertools import pairwise
from typing import NamedTuple

from llconform.reference.ir.layout.offsets import unsigned
from llconform.reference.ir.model.constants import ConstantInt
from llconform.reference.ir.model.metadata import MDNode, MDString, MDTuple, ValueAsMetadata
from llconform.reference.ir.model.types import I64
from llconform.reference.ir.verifier.checks.metadata.attachments import Attachment
from llconform.reference.ir.verifier.context import Context
from llconform.reference.ir.verifier.nodes import integer, number, operands
from llconform.reference.ir.verifier.rules import Checklist

ON_INSTRUCTION = Checklist()


class _Tag(NamedTuple):
    base: MDNode
    access: MDNode
    offset: ConstantInt
    is_sized: bool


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


def _is_scalar(type: MDNode) -> bool:
    seen = set()
    while type not in seen:
        seen.add(type)
        match operands(type):
            case [MDString(), MDNode() as type, *rest] if [*map(number, rest)] in ([], [0]):
                if _is_root(type):
                    return True
            case _:
                break
    return False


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


def _leads_to_access(subject: tuple[_Tag, Context]) -> bool:
    tag, context = subject
    type, offset, seen = tag.base, tag.offset.value, set()
    while not _is_root(type):
        is_scalar = context.fact(_is_scalar, type)
        if type in seen or (offset and (is_scalar or type is tag.access)):
            return False
        seen.add(type)
        parent = operands(type)[1]
        if is_scalar and len(operands(type)) == 2 and isinstance(parent, MDNode):
            type = parent
            continue
        fields = context.fact(_fields, (type, tag.is_sized))
        if fields is None or (fields and fields[0].offset.type is not tag.offset.type):
            return False
        if tag.is_sized and type is tag.access:
            break
        if not fields and isinstance(parent := operands(type)[0], MDNode):
            # LLVM takes the parent for a field, and the size for its offset.
            size = number(operands(type)[1]) or 0
            type, offset = parent, unsigned(offset - size, tag.offset.type.bits)
            continue
        field = next((each for each in reversed(fields) if each.offset.value <= offset), None)
        if field is None:
            return False
        type, offset = field.type, offset - field.offset.value
    return tag.access in seen


@ON_INSTRUCTION.rule("tbaa.tag", "tbaa")
def tbaa_tag(attachment: Attachment, context: Context) -> bool:
    """A `!tbaa` must hold two types, an offset, a size if they have one, and at most a flag."""
    return context.fact(_read_tag, attachment.node) is not None


@ON_INSTRUCTION.rule("tbaa.access-type", "tbaa")
def tbaa_access_type(attachment: Attachment, context: Context) -> bool:
    """The access type of a `!tbaa` must be a scalar, whose parents lead to a root."""
    tag = context.fact(_read_tag, attachment.node)
    return tag is None or tag.is_sized or context.fact(_is_scalar, tag.access)


@ON_INSTRUCTION.rule("tbaa.path", "tbaa")
def tbaa_path(attachment: Attachment, context: Context) -> bool:
    """The offset of a `!tbaa` must lead through well-formed types to its access type."""
    tag = context.fact(_read_tag, attachment.node)
    return tag is None or context.fact(_leads_to_access, (tag, context))
