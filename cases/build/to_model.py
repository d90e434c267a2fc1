"""From plain data to the reference's model: what a `build` case means."""

from collections.abc import Iterable, Sequence
from typing import Any, Final, TypeVar, cast

from llconform.cases.build import data
from llconform.cases.build.instructions import Parts, make_instruction
from llconform.reference.ir import model as ir
from llconform.reference.ir.model.constants import aggregate, splat, string
from llconform.reference.ir.model.type_rules import gep_result_type
from llconform.reference.ir.model.types import FLOAT_TYPES, LAST_TYPED_POINTER_VERSION, TOKEN

_FLOATS: Final = {type.name: type for type in FLOAT_TYPES}
_UNIFORM_CONSTANTS: Final = {
    data.Zero: ir.ConstantNull,
    data.Undef: ir.Undef,
    data.Poison: ir.Poison,
}
T = TypeVar("T")


def assemble(module: data.Module, version: int) -> ir.Module:
    return _Assembler(module, version).module


def _a(kind: type[T], found: object) -> T:
    if not isinstance(found, kind):
        raise ValueError(f"expected {kind.__name__}, not {found!r}")
    return found


class _Assembler:
    """It takes the steps that the suite's page suggests to any builder."""

    def __init__(self, source: data.Module, version: int) -> None:
        self.module = module = ir.Module(data_layout=source.data_layout, triple=source.triple)
        module.source_filename, module.inline_asm = source.source_filename, source.asm
        self._typed = version <= LAST_TYPED_POINTER_VERSION
        self._types: list[ir.Type] = []
        self._globals: list[ir.GlobalValue] = []
        self._nodes: list[ir.MDNode] = []
        self._arguments: Sequence[ir.Argument] = ()
        self._results: list[ir.Instruction] = []
        for type in source.types:
            self._types.append(self._type(type))
        for each in source.globals:
            self._globals.append(module.add(self._declared(each)))
        for node in source.nodes:
            self._add_node(node)
        for each, value in zip(source.globals, self._globals, strict=True):
            self._define(each, value)
        for named in source.named_metadata:
            module.named_metadata[named.name] = [self._nodes[node] for node in named.nodes]

    def _type(self, type: data.Type) -> ir.Type:
        at = self._types.__getitem__
        match type:
            case data.VoidType():
                return ir.VOID
            case data.TokenType():
                return TOKEN
            case data.IntType(bits):
                return ir.IntType(bits)
            case data.FloatType(name):
                return _FLOATS[name]
            case data.PointerType(address_space, pointee):
                return ir.PointerType(address_space, None if pointee is None else at(pointee))
            case data.ArrayType(count, element):
                return ir.ArrayType(at(element), count)
            case data.VectorType(count, element, scalable):
                return ir.VectorType(at(element), count, scalable)
            case data.StructType(elements, packed):
                return ir.StructType(map(at, elements), packed)
            case data.NamedType(name, body, packed):
                return ir.NamedStructType(name, None if body is None else map(at, body), packed)
            case data.FunctionType(result, parameters, vararg):
                return ir.FunctionType(at(result), map(at, parameters), vararg)

    def _constants(self, values: Iterable[data.Value]) -> list[ir.Constant]:
        return [self._constant(value) for value in values]

    def _constant(self, value: data.Value) -> ir.Constant:
        return _a(ir.Constant, self._value(value))

    def _value(self, value: data.Value) -> ir.Value:
        types = self._types
        match value:
            case data.Result(index):
                return self._results[index]
            case data.Argument(index):
                return self._arguments[index]
            case data.Global(index):
                return self._globals[index]
            case data.Int(type, number):
                return ir.ConstantInt(_a(ir.IntType, types[type]), int(number))
            case data.Float(type, bits):
                return ir.ConstantFloat(_a(ir.FloatType, types[type]), int(bits, 16))
            case data.Zero(type) | data.Undef(type) | data.Poison(type):
                return cast(ir.Value, _UNIFORM_CONSTANTS[value.__class__](types[type]))
            case data.String(digits):
                return string(bytes.fromhex(digits))
            case data.Aggregate(type, elements):
                return aggregate(types[type], self._constants(elements))
            case data.Splat(type, element):
                return splat(_a(ir.VectorType, types[type]), self._constant(element))
            case data.Expression():
                return self._expression(value)
            case data.BlockAddress(function, block):
                owner = _a(ir.Function, self._globals[function])
                pointer = ir.PointerType(owner.address_space, ir.I8 if self._typed else None)
                return ir.BlockAddress(owner.blocks[block], pointer)
            case data.Asm(type, text, constraints, flags):
                signature = _a(ir.FunctionType, types[type])
                return ir.InlineAsm(
                    signature, text, constraints, frozenset(flags), typed=self._typed
                )

    def _expression(self, value: data.Expression) -> ir.Constant:
        operands, flags = self._constants(value.operands), frozenset(value.flags)
        told = operands[0].type if value.type is None else self._types[value.type]
        if value.op != "getelementptr":
            return ir.ConstantExpr(value.op, told, operands, flags=flags)
        result = gep_result_type(told, operands[0], operands[1:])
        return ir.ConstantExpr(value.op, result, operands, flags=flags, source_type=told)

    def _add_node(self, source: data.Node) -> None:
        self._nodes.append(node := ir.MDTuple(distinct=source.distinct))
        node.operands = [self._node_operand(operand) for operand in source.operands]

    def _node_operand(self, operand: data.NodeOperand) -> ir.Metadata | None:
        match operand:
            case None:
                return None
            case data.Text(text):
                return ir.MDString(text)
            case data.Link(index):
                return self._nodes[index]
        return ir.ValueAsMetadata(self._value(operand))

    def _attachments(self, source: Iterable[data.Attachment]) -> list[tuple[str, ir.MDNode]]:
        return [(each.name, self._nodes[each.node]) for each in source]

    def _attribute_set(self, source: Sequence[data.Attribute]) -> ir.AttributeSet:
        keywords = {each.name: self._payload(each) for each in source if each.text is None}
        strings = {each.name: each.text for each in source if each.text is not None}
        return ir.AttributeSet(keywords, strings)

    def _payload(self, attribute: data.Attribute) -> ir.AttributeValue:
        if attribute.type is not None:
            return self._types[attribute.type]
        if attribute.number is not None:
            return int(attribute.number)
        return "async" if attribute.name == "uwtable" else None

    def _attributes(self, source: data.Attributes | None) -> ir.AttributeList:
        if source is None:
            return ir.EMPTY_ATTRIBUTE_LIST
        sets = (source.function, source.result, *source.parameters)
        function, result, *parameters = map(self._attribute_set, sets)
        return ir.AttributeList(function, result, tuple(parameters))

    def _declared(self, source: data.Variable | data.Function | data.Alias) -> ir.GlobalValue:
        name, type = source.name, self._types[source.type]
        place: dict[str, Any] = {"address_space": source.address_space, "typed": self._typed}
        value: ir.GlobalValue
        match source:
            case data.Variable():
                value = ir.GlobalVariable(name, type, is_constant=source.constant, **place)
                value.externally_initialized = source.externally_initialized
            case data.Alias():
                value = ir.GlobalAlias(
                    name, type, self._constant(source.aliasee), typed=self._typed
                )
            case data.Function():
                value = ir.Function(name, _a(ir.FunctionType, type), **place)
                value.calling_convention, value.gc = source.calling_convention, source.gc
                value.attributes = self._attributes(source.attributes)
                for argument, name in zip(value.arguments, source.arguments, strict=True):
                    argument.name = name
                for name in source.blocks:
                    value.append(ir.Block(name))
        value.linkage = ir.Linkage(source.linkage)
        value.visibility = ir.Visibility(source.visibility)
        value.dso_local = source.dso_local
        value.dll_storage = ir.DLLStorage(source.dll_storage) if source.dll_storage else None
        value.thread_local = ir.ThreadLocal(source.thread_local) if source.thread_local else None
        value.unnamed_addr = ir.UnnamedAddr(source.unnamed_addr) if source.unnamed_addr else None
        return value

    def _define(self, source: data.GlobalValue, value: ir.GlobalValue) -> None:
        if isinstance(source, data.GlobalObject) and isinstance(value, ir.GlobalObject):
            value.align, value.section = source.align, source.section
            value.attachments = self._attachments(source.metadata)
            if source.comdat:
                comdat = ir.Comdat(source.comdat.name, ir.ComdatKind(source.comdat.selection))
                value.comdat = self.module.comdats.setdefault(comdat.name, comdat)
        if isinstance(source, data.Variable) and source.initializer:
            _a(ir.GlobalVariable, value).initializer = self._constant(source.initializer)
        if isinstance(source, data.Function):
            self._fill(source, _a(ir.Function, value))

    def _fill(self, source: data.Function, function: ir.Function) -> None:
        if source.personality:
            function.personality = self._constant(source.personality)
        blocks = function.blocks
        self._arguments, self._results = function.arguments, []
        for each in source.instructions:
            instruction = blocks[each.block].append(make_instruction(self._parts(each, blocks)))
            instruction.name = each.name
            instruction.attachments = dict(self._attachments(each.metadata))
            self._results.append(instruction)
        for each, phi in zip(source.instructions, self._results, strict=True):
            if isinstance(phi, ir.Phi):
                for value, block in zip(each.operands, each.targets, strict=True):
                    phi.add_incoming(self._value(value), blocks[block])

    def _parts(self, source: data.Instruction, blocks: list[ir.Block]) -> Parts:
        return Parts(
            source=source,
            operands=[] if source.op == "phi" else list(map(self._value, source.operands)),
            type=ir.VOID if source.type is None else self._types[source.type],
            targets=[blocks[target] for target in source.targets],
            unwind=None if source.unwind is None else blocks[source.unwind],
            attributes=self._attributes(source.attributes),
            bundles=[
                ir.OperandBundle(bundle.tag, list(map(self._value, bundle.inputs)))
                for bundle in source.bundles
            ],
            typed=self._typed,
        )
