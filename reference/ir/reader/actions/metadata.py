"""Metadata, other than the nodes that have fields."""

from llconform.reference.ir.model.constants import Constant
from llconform.reference.ir.model.metadata import (
    DEBUG_RECORD_OPERANDS,
    DebugRecord,
    DIArgList,
    MDNode,
    MDString,
    MDTuple,
    Metadata,
    MetadataAsValue,
    ValueAsMetadata,
)
from llconform.reference.ir.model.types import METADATA
from llconform.reference.ir.model.values import Value
from llconform.reference.ir.model.versions import since
from llconform.reference.ir.reader.actions.registry import action
from llconform.reference.ir.reader.actions.scalars import choice
from llconform.reference.ir.reader.errors import InvalidError, UnsupportedError, require
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.scopes.functions import FunctionScope
from llconform.reference.ir.reader.scopes.metadata import LOCATION_OPERANDS
from llconform.reference.ir.reader.tokens import Number, Word


def require_module_level(metadata: Metadata) -> None:
    """What a node holds cannot belong to a function."""
    if isinstance(metadata, DIArgList):
        for argument in metadata.arguments:
            require_module_level(argument)
        raise UnsupportedError("'!DIArgList' in a node")
    if isinstance(metadata, ValueAsMetadata) and not isinstance(metadata.value, Constant):
        raise InvalidError("a local value cannot be in a node")


def attachable(reading: Reading, kind: Word, node: MDNode) -> MDNode:
    reading.metadata.kinds[kind.value] = None
    return node


@action
def attachments(
    reading: Reading, earlier: dict[str, MDNode] | None, kind: Word, node: MDNode
) -> dict[str, MDNode]:
    found = earlier or {}
    found[kind.value] = attachable(reading, kind, node)
    return found


@action
def named_metadata(reading: Reading, name: Word, nodes: list[MDNode] | None) -> None:
    """A second definition adds to the first."""
    reading.module.named_metadata.setdefault(name.value, []).extend(nodes or ())


@action
def node_definition(reading: Reading, number: Number, distinct: Word | None, node: MDNode) -> None:
    node.distinct = distinct is not None
    node.position = number.position
    reading.metadata.define(number.value, node)


@action
def node_reference(reading: Reading, number: Number) -> MDNode:
    return reading.metadata.get(number)


@action
def metadata_string(_: Reading, text: Word) -> Metadata:
    return MDString(text.value)


@action
def wrapped_value(reading: Reading, value: Value) -> Metadata:
    require(value.type is not METADATA, "metadata cannot wrap a value of type 'metadata'")
    return reading.metadata.wrap(value)


@action
def argument_list(reading: Reading, kind: Word, written: list[Metadata] | None) -> Metadata:
    arguments = [each for each in written or () if isinstance(each, ValueAsMetadata)]
    require(len(arguments) == len(written or ()), "'!DIArgList' holds only values", kind.position)
    return DIArgList(arguments)


@action
def elements(_: Reading, written: list[Metadata | Word] | None) -> tuple[Metadata | None, ...]:
    found: list[Metadata | None] = []
    for element in written or ():
        if isinstance(element, Metadata):
            require_module_level(element)
            found.append(element)
        else:
            require(element.value == "null", "expected metadata or 'null'", element.position)
            found.append(None)
    return tuple(found)


@action
def tuple_node(reading: Reading, operands: tuple[Metadata | None, ...]) -> MDNode:
    return reading.metadata.add(MDTuple(operands), reading.statement)


@action
def metadata_operand(reading: Reading, metadata: Metadata) -> Value:
    value = MetadataAsValue(metadata)
    reading.metadata.operands.append(value)
    return value


@action
def debug_record(
    reading: Reading, scope: FunctionScope, kind: Word, operands: list[Metadata]
) -> FunctionScope:
    names = choice(kind, DEBUG_RECORD_OPERANDS, "a kind of debug record")
    reading.require_version(since(22 if kind.value == "declare_value" else 19), "this debug record")
    if len(operands) != len(names):
        raise InvalidError(f"'#dbg_{kind.value}' takes: {', '.join(names)}")
    for name, metadata in zip(names, operands, strict=True):
        if not isinstance(metadata, MDNode) and name not in LOCATION_OPERANDS:
            raise InvalidError(f"the {name} of a debug record must be a node")
    record = DebugRecord(kind.value, operands, kind.position)
    scope.add_record(record)
    reading.metadata.records.append(record)
    reading.statement = reading.lookahead.position
    return scope
