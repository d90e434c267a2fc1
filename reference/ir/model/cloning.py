"""Copying a module, in time linear in its size.

The copy shares only what cannot change: types, attributes, strings, and the constants that mention
no global and no block. Its values keep their ids, names, positions and order of uses.
"""

from functools import cache
from typing import TYPE_CHECKING, Any, Final, TypeVar

from llconform.reference.ir.model.blocks import Block
from llconform.reference.ir.model.constants import UniquedConstant
from llconform.reference.ir.model.functions import Function
from llconform.reference.ir.model.globals import GlobalObject, GlobalValue
from llconform.reference.ir.model.instructions.base import Instruction
from llconform.reference.ir.model.instructions.operations import Phi
from llconform.reference.ir.model.metadata import (
    DIArgList,
    DINode,
    MDString,
    MDTuple,
    Metadata,
    MetadataAsValue,
    ValueAsMetadata,
)
from llconform.reference.ir.model.values import ModelError, Named, SymbolTable, Value

if TYPE_CHECKING:
    from llconform.reference.ir.model.module import Module

T = TypeVar("T")
_NOT_COPIED: Final = ("__weakref__", "_uses", "_wrappers")


@cache
def _slots(cls: type) -> tuple[str, ...]:
    names = (name for base in cls.__mro__ for name in vars(base).get("__slots__", ()))
    return tuple(name for name in names if name not in _NOT_COPIED)


def _shallow(original: T) -> T:
    """Several times as fast as `copy.copy`. A value's copy has no uses yet."""
    cls: type = type(original)
    copy: T = object.__new__(cls)
    for name in _slots(cls):
        setattr(copy, name, getattr(original, name))
    if isinstance(copy, Value):
        copy._uses, copy._wrappers = {}, None
    return copy


def clone_instruction(original: Instruction, operands: list[Value]) -> Instruction:
    """A detached instruction of the same kind over other operands, without name or metadata."""
    copy = _shallow(original)
    Instruction.__init__(copy, original.opcode, original.type, operands, flags=original.flags)
    if isinstance(copy, Phi):
        copy.blocks = copy.blocks.copy()
    return copy


def clone_module(module: "Module") -> "Module":
    return _Cloner(module).finish()


class _Cloner:
    """Everything is first copied shallowly, and then made to refer to the other copies."""

    def __init__(self, module: "Module") -> None:
        self._named = list(module.values())
        self._module = _shallow(module)
        self._values: dict[Any, Any] = {each: _shallow(each) for each in self._named}
        self._values[None] = None
        self._comdats = {each: _shallow(each) for each in module.comdats.values()}
        self._nodes: dict[Metadata, Metadata] = {}
        self._unlinked_nodes: list[Metadata] = []

    def finish(self) -> "Module":
        module, copies = self._module, self._values
        for original in self._named:
            self._link(copies[original])
        module.variables = [copies[each] for each in module.variables]
        module.aliases = [copies[each] for each in module.aliases]
        module.ifuncs = [copies[each] for each in module.ifuncs]
        module.functions = [copies[each] for each in module.functions]
        module.symbols = self._symbols(module.symbols)
        module.comdats = {name: self._comdats[each] for name, each in module.comdats.items()}
        module.metadata_kinds = module.metadata_kinds.copy()
        module.named_metadata = {
            name: list(map(self._metadata, nodes)) for name, nodes in module.named_metadata.items()
        }
        while self._unlinked_nodes:
            self._link_node(self._unlinked_nodes.pop())
        for original, copy in copies.items():
            if copy is not original and (uses := original._uses):
                # A constant that nothing uses any more is left behind.
                copy._uses = {(copies[user], index): None for user, index in uses if user in copies}
        return module

    def _link(self, value: Named) -> None:
        copies = self._values
        if isinstance(value, Instruction):
            value.parent = copies[value.parent]
            value.previous, value.next = copies[value.previous], copies[value.next]
            value.operands = [copies.get(each) or self._value(each) for each in value.operands]
            value.attachments = {kind: self._metadata(it) for kind, it in value.attachments.items()}
            value.debug_records = tuple(map(_shallow, value.debug_records))
            for record in value.debug_records:
                record.operands = list(map(self._metadata, record.operands))
            if isinstance(value, Phi):
                value.blocks = list(map(self._value, value.blocks))
        elif isinstance(value, Block):
            value.parent = copies[value.parent]
            value.previous, value.next = copies[value.previous], copies[value.next]
            value.first, value.last = copies[value.first], copies[value.last]
        elif isinstance(value, GlobalValue):
            self._link_global(value)

    def _link_global(self, value: GlobalValue) -> None:
        copies = self._values
        value.parent = self._module
        value.operands = list(map(self._value, value.operands))
        if isinstance(value, GlobalObject):
            value.attachments = [(kind, self._metadata(node)) for kind, node in value.attachments]
            if value.comdat:
                value.comdat = self._comdats.setdefault(value.comdat, _shallow(value.comdat))
        if isinstance(value, Function):
            value.first, value.last = copies[value.first], copies[value.last]
            value.symbols = self._symbols(value.symbols)
            value.arguments = tuple(copies[each] for each in value.arguments)
            for argument in value.arguments:
                argument.parent = value

    def _symbols(self, table: SymbolTable) -> SymbolTable:
        copy, copies = _shallow(table), self._values
        copy._values = {name: copies[it] for name, it in table._values.items() if it in copies}
        return copy

    def _value(self, value: Value) -> Any:
        """Without recursion, as constants nest to any depth."""
        copies, pending = self._values, [value]
        while pending:
            each = pending.pop()
            if each in copies:
                continue
            if not each.has_use_list:
                copies[each] = each
            elif isinstance(each, Named):
                raise ModelError(f"the module uses {each!r}, which is not in it")
            elif not isinstance(each, UniquedConstant):
                copy = copies[each] = _shallow(each)
                if isinstance(copy, MetadataAsValue):
                    copy.metadata = self._metadata(copy.metadata)
            elif missing := [operand for operand in each.operands if operand not in copies]:
                pending += (each, *missing)
            else:
                operands = [copies[operand] for operand in each.operands]
                copies[each] = each._intern(each.type, operands, *each._detail_values())
        return copies[value]

    def _metadata(self, part: Any) -> Any:
        """The copy of a node, or of whatever a field of one holds."""
        if isinstance(part, tuple):
            return tuple(map(self._metadata, part))
        if not isinstance(part, Metadata) or isinstance(part, MDString):
            return part
        if part not in self._nodes:
            copy = self._nodes[part] = _shallow(part)
            self._unlinked_nodes.append(copy)
        return self._nodes[part]

    def _link_node(self, node: Metadata) -> None:
        if isinstance(node, DINode):
            node.fields = {name: self._metadata(each) for name, each in node.fields.items()}
        elif isinstance(node, MDTuple):
            node.operands = list(map(self._metadata, node.operands))
        elif isinstance(node, DIArgList):
            node.arguments = self._metadata(node.arguments)
        elif isinstance(node, ValueAsMetadata):
            node.value = self._value(node.value)
            node.value.add_wrapper(node)
