"""From the reference's model to plain data.

What the data has no place for is left out where the module stays valid without it, such as an
attribute with a payload of its own syntax. Anything else is `Indescribable`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Final

from llconform.cases.build import data
from llconform.reference.graph.traversal import reverse_postorder
from llconform.reference.ir import model as ir
from llconform.reference.ir.model.attribute_table import ATTRIBUTES, Payload
from llconform.reference.ir.model.constants import splat_value
from llconform.reference.ir.model.instructions.memory import MemoryAccess
from llconform.reference.ir.model.opcodes import OPCODES, Family
from llconform.reference.ir.model.types import TOKEN

_STRAY_BYTE: Final = re.compile("[\udc80-\udcff]")
_KEYWORD_FIELDS: Final = ("weak", "volatile", "inalloca", "swifterror", "cleanup")
_UNIFORM_CONSTANTS: Final[dict[object, Callable[[int], data.Value]]] = {
    ir.ConstantNull: data.Zero,
    ir.Undef: data.Undef,
    ir.Poison: data.Poison,
}


class Indescribable(ValueError):
    """The module has something that the data cannot hold."""


def describe(module: ir.Module) -> data.Module:
    return _Describer(module).module()


def _text(string: str) -> str:
    """JSON holds only Unicode, so a byte that is not UTF-8 becomes a letter of its own."""
    return _STRAY_BYTE.sub(lambda byte: chr(ord(byte[0]) - 0xDC00 + 0x100), string)


def _keyword(choice: str | None) -> str | None:
    return choice and str(choice)


def _building_order(function: ir.Function) -> list[ir.Instruction]:
    """Each block comes after those that dominate it, and dead blocks come last."""
    blocks = function.blocks
    place = {block: number for number, block in enumerate(blocks)}
    successors = [[place[successor] for successor in block.successors] for block in blocks]
    order = dict.fromkeys([*reverse_postorder(successors), *range(len(blocks))] if blocks else ())
    return [instruction for number in order for instruction in blocks[number]]


class _Describer:
    def __init__(self, module: ir.Module) -> None:
        if module.ifuncs:
            raise Indescribable("an ifunc")
        self._module = module
        everything = (*module.variables, *module.functions, *module.aliases)
        self._globals = {value: index for index, value in enumerate(everything)}
        self._types: list[data.Type] = []
        self._type_numbers: dict[ir.Type, int | None] = {}
        self._nodes: list[data.Node] = []
        self._node_numbers: dict[ir.MDNode, int | None] = {}
        self._results: dict[ir.Value, int] = {}
        self._blocks: dict[ir.Block, int] = {}

    def module(self) -> data.Module:
        module = self._module
        globals = tuple(map(self._global, self._globals))
        named = tuple(
            data.NamedMetadata(_text(name), tuple(map(self._node, nodes)))
            for name, nodes in module.named_metadata.items()
        )
        return data.Module(
            tuple(self._types),
            globals,
            tuple(self._nodes),
            named,
            _text(module.source_filename),
            module.data_layout,
            module.triple,
            _text(module.inline_asm),
        )

    def _type(self, type: ir.Type) -> int:
        if type not in self._type_numbers:
            self._type_numbers[type] = None
            self._types.append(self._new_type(type))
            self._type_numbers[type] = len(self._types) - 1
        if (number := self._type_numbers[type]) is None:
            raise Indescribable("a type that points to itself")
        return number

    def _optional_type(self, type: ir.Type | None) -> int | None:
        return None if type is None else self._type(type)

    def _new_type(self, type: ir.Type) -> data.Type:
        parts = tuple(map(self._type, type.subtypes))
        match type:
            case ir.IntType(bits):
                return data.IntType(bits)
            case ir.FloatType(name):
                return data.FloatType(name)
            case ir.PointerType(address_space):
                return data.PointerType(address_space, *parts)
            case ir.ArrayType(count=count):
                return data.ArrayType(count, parts[0])
            case ir.VectorType(count=count, scalable=scalable):
                return data.VectorType(count, parts[0], scalable)
            case ir.NamedStructType():
                return data.NamedType(
                    _text(type.name), None if type.is_opaque else parts, type.packed
                )
            case ir.StructType(packed=packed):
                return data.StructType(parts, packed)
            case ir.FunctionType(vararg=vararg):
                return data.FunctionType(parts[0], parts[1:], vararg)
            case _ if type in (ir.VOID, TOKEN):
                return data.VoidType() if type is ir.VOID else data.TokenType()
        raise Indescribable(f"the type {type}")

    def _optional_value(self, value: ir.Value | None) -> data.Value | None:
        return None if value is None else self._value(value)

    def _values(self, values: Iterable[ir.Value]) -> tuple[data.Value, ...]:
        return tuple(map(self._value, values))

    def _value(self, value: ir.Value) -> data.Value:
        match value:
            case ir.Instruction() if value in self._results:
                return data.Result(self._results[value])
            case ir.Instruction():  # Only dead code can use what comes later.
                return self._value(ir.null_value(value.type))
            case ir.Argument():
                return data.Argument(value.index)
            case ir.GlobalValue():
                return data.Global(self._globals[value])
            case ir.ConstantInt():
                return data.Int(self._type(value.type), str(value.signed))
            case ir.ConstantFloat():
                return data.Float(self._type(value.type), f"{value.bits:0{value.type.bits // 4}X}")
            case ir.ConstantNull() | ir.Undef() | ir.Poison():
                return _UNIFORM_CONSTANTS[type(value)](self._type(value.type))
            case ir.ConstantString():
                return data.String(value.data.hex())
            case ir.ConstantAggregate():
                return data.Aggregate(self._type(value.type), self._values(value.operands))
            case ir.ConstantExpr():
                return self._expression(value)
            case ir.BlockAddress(block=ir.Block(parent=ir.Function() as function)):
                return data.BlockAddress(
                    self._globals[function], function.blocks.index(value.block)
                )
            case ir.InlineAsm():
                signature, flags = self._type(value.function_type), tuple(sorted(value.flags))
                return data.Asm(signature, _text(value.text), value.constraints, flags)
        raise Indescribable(f"a {type(value).__name__}")

    def _expression(self, value: ir.ConstantExpr) -> data.Value:
        if element := splat_value(value):
            return data.Splat(self._type(value.type), self._value(element))
        family = OPCODES[value.opcode].family
        if family not in (Family.CAST, Family.INTEGER_BINARY, Family.MEMORY):
            raise Indescribable(f"a constant {value.opcode}")
        told = value.type if family is Family.CAST else value.source_type
        operands, flags = self._values(value.operands), tuple(sorted(value.flags))
        return data.Expression(value.opcode, operands, self._optional_type(told), flags)

    def _node(self, node: ir.MDNode) -> int:
        if not isinstance(node, ir.MDTuple):
            raise Indescribable("debug info")
        if node not in self._node_numbers:
            self._node_numbers[node] = None
            operands = [
                each if each is node else self._node_operand(each) for each in node.operands
            ]
            self._node_numbers[node] = len(self._nodes)
            own = data.Link(len(self._nodes))
            with_self = tuple(own if isinstance(each, ir.Metadata) else each for each in operands)
            self._nodes.append(data.Node(with_self, node.distinct))
        if (number := self._node_numbers[node]) is None:
            raise Indescribable("a cycle of metadata")
        return number

    def _node_operand(self, operand: ir.Metadata | None) -> data.NodeOperand:
        match operand:
            case ir.MDString(string):
                return data.Text(_text(string))
            case ir.ValueAsMetadata(constant):
                return self._value(constant)
        return data.Link(self._node(operand)) if isinstance(operand, ir.MDNode) else None

    def _attachments(self, pairs: Iterable[tuple[str, ir.MDNode]]) -> tuple[data.Attachment, ...]:
        return tuple(data.Attachment(_text(name), self._node(node)) for name, node in pairs)

    def _attribute_set(self, attributes: ir.AttributeSet) -> Iterator[data.Attribute]:
        for name, payload in attributes.keywords.items():
            if payload in (None, "async"):
                yield data.Attribute(name)
            elif isinstance(payload, ir.Type):
                yield data.Attribute(name, type=self._type(payload))
            elif ATTRIBUTES[name].payload in (Payload.ALIGNMENT, Payload.BYTES):
                yield data.Attribute(name, number=str(payload))
        for name, text in attributes.strings.items():
            yield data.Attribute(_text(name), text=_text(text))

    def _attributes(self, attributes: ir.AttributeList) -> data.Attributes | None:
        sets = (attributes.function, attributes.result, *attributes.parameters)
        function, result, *parameters = (tuple(self._attribute_set(each)) for each in sets)
        while parameters and not parameters[-1]:
            parameters.pop()
        if not (function or result or parameters):
            return None
        return data.Attributes(function, result, tuple(parameters))

    def _global(self, value: ir.GlobalValue) -> data.Variable | data.Function | data.Alias:
        shared: dict[str, Any] = {
            "name": _text(value.name),
            "type": self._type(value.value_type),
            "address_space": value.address_space,
            "linkage": str(value.linkage),
            "visibility": str(value.visibility),
            "dso_local": value.dso_local and not value.is_implicitly_dso_local,
            "dll_storage": _keyword(value.dll_storage),
            "thread_local": _keyword(value.thread_local),
            "unnamed_addr": _keyword(value.unnamed_addr),
        }
        if isinstance(value, ir.GlobalAlias):
            return data.Alias(aliasee=self._value(value.aliasee), **shared)
        assert isinstance(value, ir.GlobalVariable | ir.Function)
        shared |= {
            "align": value.align,
            "section": _text(value.section),
            "comdat": value.comdat
            and data.Comdat(_text(value.comdat.name), value.comdat.kind.value),
            "metadata": self._attachments(value.attachments),
        }
        if isinstance(value, ir.Function):
            return self._function(value, shared)
        return data.Variable(
            initializer=self._optional_value(value.initializer),
            constant=value.is_constant,
            externally_initialized=value.externally_initialized,
            **shared,
        )

    def _function(self, function: ir.Function, shared: dict[str, Any]) -> data.Function:
        order = _building_order(function)
        self._blocks = {block: number for number, block in enumerate(function)}
        self._results = {}
        described = {}
        for number, instruction in enumerate(order):
            if not isinstance(instruction, ir.Phi):
                described[instruction] = self._instruction(instruction)
            self._results[instruction] = number
        return data.Function(
            calling_convention=function.calling_convention,
            attributes=self._attributes(function.attributes),
            gc=function.gc and _text(function.gc),
            personality=self._optional_value(function.personality),
            arguments=tuple(_text(each.name) if order else "" for each in function.arguments),
            blocks=tuple(_text(block.name) for block in function),
            instructions=tuple(described.get(each) or self._instruction(each) for each in order),
            **shared,
        )

    def _instruction(self, instruction: ir.Instruction) -> data.Instruction:
        assert instruction.parent is not None
        unwind = getattr(instruction, "unwind", None)
        told = _told_type(instruction)
        return data.Instruction(
            block=self._blocks[instruction.parent],
            op=instruction.opcode,
            operands=self._values(_operands(instruction)),
            name=_text(instruction.name),
            type=self._optional_type(told),
            targets=tuple(self._blocks[block] for block in _targets(instruction)),
            unwind=None if unwind is None else self._blocks[unwind],
            flags=tuple(_flags(instruction)),
            metadata=self._attachments(instruction.attachments.items()),
            **self._particulars(instruction),
        )

    def _particulars(self, instruction: ir.Instruction) -> dict[str, Any]:
        match instruction:
            case ir.Compare():
                return {"operation": instruction.predicate}
            case ir.ShuffleVector():
                return {"indices": instruction.mask}
            case ir.ExtractValue() | ir.InsertValue():
                return {"indices": instruction.indices}
            case ir.Alloca():
                return {"align": instruction.align, "address_space": instruction.type.address_space}
            case MemoryAccess() | ir.Fence():
                orderings = (instruction.ordering, getattr(instruction, "failure_ordering", None))
                return {
                    "operation": getattr(instruction, "operation", None),
                    "align": getattr(instruction, "align", None),
                    "orderings": tuple(str(each) for each in orderings if each),
                    "sync_scope": _text(instruction.sync_scope),
                }
            case ir.CallBase():
                bundles = instruction.bundles
                return {
                    "calling_convention": instruction.calling_convention,
                    "attributes": self._attributes(instruction.attributes),
                    "bundles": tuple(
                        data.Bundle(_text(b.tag), self._values(b.inputs)) for b in bundles
                    ),
                }
        return {}


def _operands(instruction: ir.Instruction) -> list[ir.Value]:
    if isinstance(instruction, ir.CallBase):
        return [instruction.callee, *instruction.arguments]
    if isinstance(instruction, ir.FuncletPad):
        return [instruction.parent_pad, *instruction.arguments]
    return [operand for operand in instruction.operands if not isinstance(operand, ir.Block)]


def _targets(instruction: ir.Instruction) -> list[ir.Block]:
    match instruction:
        case ir.Phi():
            return instruction.blocks
        case ir.Invoke():
            return [instruction.normal]
        case ir.CatchSwitch():
            return instruction.handlers
        case ir.CleanupReturn():
            return []
    return instruction.successors


def _told_type(instruction: ir.Instruction) -> ir.Type | None:
    match instruction:
        case ir.Cast() | ir.Load() | ir.Phi() | ir.VAArg() | ir.LandingPad():
            return instruction.type
        case ir.Alloca():
            return instruction.allocated_type
        case ir.GetElementPtr():
            return instruction.source_type
        case ir.CallBase():
            return instruction.function_type
    return None


def _flags(instruction: ir.Instruction) -> Iterator[str]:
    yield from (flag for flag in OPCODES[instruction.opcode].flags if flag in instruction.flags)
    yield from (keyword for keyword in _KEYWORD_FIELDS if getattr(instruction, keyword, False))
    if isinstance(instruction, ir.Call) and instruction.tail:
        yield str(instruction.tail)
