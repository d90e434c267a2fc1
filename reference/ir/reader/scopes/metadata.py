"""Numbered metadata, and the merging of equal nodes.

Until the end of the text, a mention of a later node is a stand-in. Then every node is linked to its
operands, and merged with an earlier one if neither is `distinct` and they have the same operands.
A merge can make the users of the two equal in turn. Two cycles of the same shape stay apart.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from heapq import heappop, heappush
from itertools import chain
from typing import Any, Final, TypeVar

from llconform.reference.ir.model.globals import GlobalObject
from llconform.reference.ir.model.instructions.base import Instruction
from llconform.reference.ir.model.metadata import (
    DebugRecord,
    DIExpression,
    DINode,
    MDNode,
    MDTuple,
    Metadata,
    MetadataAsValue,
    ValueAsMetadata,
)
from llconform.reference.ir.model.module import Module
from llconform.reference.ir.model.values import Value
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.tokens import Number

NodeT = TypeVar("NodeT", bound=MDNode)
T = TypeVar("T")

#: The operands of a debug record that need not be nodes.
LOCATION_OPERANDS: Final = ("value", "address")


class MetadataScope:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._numbered: dict[int, MDNode] = {}
        self._undefined: dict[int, int] = {}
        self._nodes: list[MDNode] = []
        self._replacements: dict[Any, Any] = {}
        self._representatives: dict[Hashable, MDNode] = {}
        self._wrappers: dict[Value, ValueAsMetadata] = {}
        self.kinds: dict[str, None] = {}
        self.expected_distinct: list[DINode] = []
        # What mentions metadata, apart from globals, named metadata and other nodes.
        self.instructions: list[Instruction] = []
        self.records: list[DebugRecord] = []
        self.operands: list[MetadataAsValue] = []

    def get(self, number: Number) -> MDNode:
        node = self._numbered.get(number.value)
        if node is None:
            node = self._numbered[number.value] = MDNode()
            self._undefined[number.value] = number.position
        return node

    def wrap(self, value: Value) -> ValueAsMetadata:
        if value not in self._wrappers:
            self._wrappers[value] = ValueAsMetadata(value)
        return self._wrappers[value]

    def add(self, node: NodeT, position: int) -> NodeT:
        node.position = position
        self._nodes.append(node)
        return node

    def define(self, number: int, node: MDNode) -> None:
        if number in self._numbered:
            require(
                number in self._undefined,
                f"'!{number}' is already defined",
                rule="name.defined-once",
            )
            del self._undefined[number]
            self._replacements[self._numbered[number]] = node
        self._numbered[number] = node

    def resolve(self) -> None:
        for number, position in self._undefined.items():
            raise InvalidError(
                f"use of undefined metadata '!{number}'", position, rule="name.defined"
            )
        for unique in self.expected_distinct:
            require(unique.distinct, f"this {unique.kind} must be 'distinct'", unique.position)
        self._merge_equal_nodes()
        current, module = self._current, self._module
        module.metadata_kinds = list(self.kinds)
        for nodes in module.named_metadata.values():
            nodes[:] = map(current, nodes)
        for owner in module.global_values():
            if isinstance(owner, GlobalObject):
                owner.attachments = [(kind, current(node)) for kind, node in owner.attachments]
        for instruction in self.instructions:
            for kind, node in instruction.attachments.items():
                instruction.attachments[kind] = current(node)
        for record in self.records:
            record.operands = list(map(current, record.operands))
        for operand in self.operands:
            operand.metadata = current(operand.metadata)

    def unique_tuple(self, operands: tuple[Metadata | None, ...]) -> MDNode:
        """For use after `resolve`."""
        operands = tuple(map(self._current, operands))
        return self._current(self._representatives.setdefault(operands, MDTuple(operands)))

    def _current(self, metadata: T) -> T:
        while metadata in self._replacements:
            metadata = self._replacements[metadata]
        return metadata

    def _merge_equal_nodes(self) -> None:
        self._replacements |= self._equal_wrappers()
        # The users of a merged node wait here, the smallest first, so that a long list is looked
        # at again once, and not once for each of its elements.
        stale: list[tuple[int, int]] = []
        waiting: set[tuple[int, int]] = set()
        users: dict[MDNode, list[tuple[int, int]]] = defaultdict(list)
        for index in chain(range(len(self._nodes)), _drain(stale, waiting)):
            node = self._nodes[index]
            if node in self._replacements:
                continue
            operands = self._link(node)
            if self._merge(node, operands):
                for user in set(users.pop(node, ())) - waiting:
                    waiting.add(user)
                    heappush(stale, user)
            else:
                entry = len(operands), index
                for operand in operands:
                    users[operand].append(entry)

    def _merge(self, node: MDNode, operands: list[MDNode]) -> bool:
        """Whether an equal node takes this one's place."""
        if node.distinct:
            return False
        equal = self._representatives.get(key := _contents(node), node)
        if equal is not node:
            self._replacements[node] = equal
        elif node in operands:  # LLVM cannot merge a node that is its own operand.
            node.distinct = True
        else:
            self._representatives[key] = node
        return equal is not node

    def _equal_wrappers(self) -> dict[ValueAsMetadata, ValueAsMetadata]:
        """A value has two wrappers if one of them was made for its stand-in."""
        by_value = {wrapper.value: wrapper for wrapper in self._wrappers.values()}
        return {
            wrapper: by_value[wrapper.value]
            for wrapper in self._wrappers.values()
            if by_value[wrapper.value] is not wrapper
        }

    def _link(self, node: MDNode) -> list[MDNode]:
        """Bring a node's operands up to date, and return those that are nodes."""
        if isinstance(node, MDTuple):
            node.operands = list(map(self._current, node.operands))
            return [each for each in node.operands if isinstance(each, MDNode)]
        nodes = []
        if isinstance(node, DINode):
            for name, value in node.fields.items():
                if isinstance(value, MDNode):
                    node.fields[name] = value = self._current(value)
                    nodes.append(value)
                elif isinstance(value, ValueAsMetadata):
                    node.fields[name] = self._current(value)
                elif isinstance(value, tuple):
                    node.fields[name] = value = tuple(map(self._current, value))
                    nodes += [each for each in value if isinstance(each, MDNode)]
        return nodes


def _drain(heap: list[tuple[int, int]], members: set[tuple[int, int]]) -> Iterator[int]:
    while heap:
        members.remove(entry := heappop(heap))
        yield entry[1]


def _contents(node: MDNode) -> Hashable:
    if isinstance(node, DINode):
        return node.kind, frozenset(node.fields.items())
    if isinstance(node, MDTuple):
        return tuple(node.operands)
    assert isinstance(node, DIExpression)
    return DIExpression, node.elements
