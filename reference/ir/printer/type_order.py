"""Which named structs a module defines, and in what order.

A module has no list of its types. LLVM prints those that one walk over the module meets, in the
order that it meets them, and numbers the nameless ones in that order too.
"""

from collections.abc import Iterable

from llconform.reference.ir.model.attributes import AttributeList
from llconform.reference.ir.model.constants import ConstantExpr, UniquedConstant
from llconform.reference.ir.model.functions import Function
from llconform.reference.ir.model.globals import GlobalObject
from llconform.reference.ir.model.instructions.base import Instruction
from llconform.reference.ir.model.instructions.calls import CallBase
from llconform.reference.ir.model.instructions.memory import Alloca, GetElementPtr
from llconform.reference.ir.model.metadata import (
    DIArgList,
    MDNode,
    Metadata,
    MetadataAsValue,
    ValueAsMetadata,
)
from llconform.reference.ir.model.module import Module
from llconform.reference.ir.model.types import NamedStructType, Type
from llconform.reference.ir.model.values import Value


def named_structs(module: Module, typed_pointers: bool) -> list[NamedStructType]:
    walk = _Walk(typed_pointers=typed_pointers)
    for value in (*module.variables, *module.aliases):
        walk.type(value.value_type)
        walk.operands(value.operands)
    for ifunc in module.ifuncs:
        walk.type(ifunc.value_type)
    for function in module.functions:
        walk.function(function)
    for nodes in module.named_metadata.values():
        walk.operands(nodes)
    # LLVM looks no further, and so can print a struct that it has not defined.
    for owner in module.global_values():
        if isinstance(owner, GlobalObject):
            walk.operands([*owner.operands, *(node for _, node in owner.attachments)])
    return walk.structs


class _Walk:
    def __init__(self, *, typed_pointers: bool) -> None:
        self.structs: list[NamedStructType] = []
        self._typed_pointers = typed_pointers
        self._seen: set[Type | Value | Metadata] = set()

    def function(self, function: Function) -> None:
        self.type(function.value_type)
        self._attributes(function.attributes)
        self.operands((function.personality, function.prefix, function.prologue))
        for block in function:
            for instruction in block:
                self._instruction(instruction)

    def _instruction(self, instruction: Instruction) -> None:
        self.type(instruction.type)
        for operand in instruction.operands:
            if isinstance(operand, _WALKED) and operand not in self._seen:
                self.operands((operand,))
        if isinstance(instruction, GetElementPtr):
            self.type(instruction.source_type)
        elif isinstance(instruction, Alloca):
            self.type(instruction.allocated_type)
        elif isinstance(instruction, CallBase):
            self._attributes(instruction.attributes)
        if instruction.attachments:
            self.operands([node for kind, node in instruction.attachments.items() if kind != "dbg"])
        for record in instruction.debug_records:
            self.operands([each for each in record.operands if not isinstance(each, MDNode)])

    def _attributes(self, attributes: AttributeList) -> None:
        for each in (attributes.function, attributes.result, *attributes.parameters):
            for payload in each.keywords.values():
                if isinstance(payload, Type):
                    self.type(payload)

    def operands(self, operands: Iterable[Value | Metadata | None]) -> None:
        """Depth first through constants and metadata. Globals and instructions end the walk."""
        pending = [iter(operands)]
        while pending:
            for operand in pending[-1]:
                if isinstance(operand, _WALKED) and operand not in self._seen:
                    self._seen.add(operand)
                    pending.append(iter(self._enter(operand)))
                    break
            else:
                pending.pop()

    def _enter(self, operand: Value | Metadata) -> Iterable[Value | Metadata]:
        match operand:
            case UniquedConstant():
                self.type(operand.type)
                if isinstance(operand, ConstantExpr) and operand.source_type is not None:
                    self.type(operand.source_type)
                operands: list[Value] = operand.operands
                return operands
            case MDNode():
                return operand.children()
            case ValueAsMetadata():
                return (operand.value,)
            case MetadataAsValue():
                return (operand.metadata,)
            case DIArgList():
                return operand.arguments
        return ()

    def type(self, root: Type) -> None:
        """Not quite depth first: a type takes its place in the queue when it is first sighted."""
        if root in self._seen:
            return
        pending = self._unseen((root,))
        while pending:
            type = pending.pop()
            if isinstance(type, NamedStructType):
                self.structs.append(type)
            pending += self._unseen(reversed(type.subtypes))

    def _unseen(self, types: Iterable[Type]) -> list[Type]:
        visible = types if self._typed_pointers else [type.erased for type in types]
        unseen = [type for type in dict.fromkeys(visible) if type not in self._seen]
        self._seen.update(unseen)
        return unseen


_WALKED = (UniquedConstant, MDNode, ValueAsMetadata, MetadataAsValue, DIArgList)
