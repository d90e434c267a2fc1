"""A module's types, globals and metadata nodes by position, and the constants made from them."""

from collections.abc import Sequence
from typing import Any, Final

from llvmlite import ir  # type: ignore[import-untyped]

from llconform.adapters.adapter import Unsupported
from llconform.adapters.libraries.llvmlite.refusals import decline_if
from llconform.cases.build import data
from llconform.reference.ir.model import floats
from llconform.reference.ir.model.types import DOUBLE, FLOAT, HALF

_FLOAT_TYPES: Final = {"half": ir.HalfType(), "float": ir.FloatType(), "double": ir.DoubleType()}
_FLOAT_FORMATS: Final = {str(format): format for format in (HALF, FLOAT, DOUBLE)}


def float_type(name: str) -> Any:
    decline_if(name not in _FLOAT_TYPES, name)
    return _FLOAT_TYPES[name]


def _float(type: Any, digits: str) -> Any:
    format, bits = _FLOAT_FORMATS[str(type)], int(digits, 16)
    number = floats.bits_to_double(floats.widen_to_double(format, bits))
    has_payload = floats.split(format, bits)[2] != 1 << format.significand_bits - 1
    decline_if(number != number and format is not DOUBLE and has_payload, "a narrow NaN's payload")
    return ir.Constant(type, number)


def convention(number: int) -> str:
    return f"cc {number}" if number else "ccc"


class Tables:
    def __init__(self, module: Any) -> None:
        self.module = module
        self.types: list[Any] = []
        self.globals: list[Any] = []
        self.nodes: list[Any] = []

    def new_type(self, type: data.Type) -> Any:
        at = self.types.__getitem__
        match type:
            case data.VoidType():
                return ir.VoidType()
            case data.IntType(bits):
                return ir.IntType(bits)
            case data.FloatType(name):
                return float_type(name)
            case data.PointerType(address_space):
                return ir.PointerType(addrspace=address_space)
            case data.ArrayType(count, element):
                return ir.ArrayType(at(element), count)
            case data.VectorType(count, element):
                return ir.VectorType(at(element), count)
            case data.StructType(elements, packed):
                return ir.LiteralStructType(map(at, elements), packed)
            case data.FunctionType(result, parameters, vararg):
                return ir.FunctionType(at(result), map(at, parameters), vararg)
            case data.NamedType(name, body, packed):
                struct = self.module.context.get_identified_type(name, packed)
                if body is not None:
                    struct.set_body(*map(at, body))
                return struct
        raise Unsupported("llvmlite.ir has no token type")

    def constant(self, value: data.Value) -> Any:
        match value:
            case data.Global(index):
                return self.globals[index]
            case data.Int(type, number):
                return ir.Constant(self.types[type], int(number))
            case data.Float(type, digits):
                return _float(self.types[type], digits)
            case data.Zero(type):
                return ir.Constant(self.types[type], None)
            case data.Undef(type):
                return ir.Constant(self.types[type], ir.Undefined)
            case data.String(digits):
                content = bytearray.fromhex(digits)
                return ir.Constant(ir.ArrayType(ir.IntType(8), len(content)), content)
            case data.Aggregate(type, elements):
                return ir.Constant(self.types[type], list(map(self.constant, elements)))
            case data.BlockAddress(function, block):
                return ir.BlockAddress(self.globals[function], self.globals[function].blocks[block])
            case data.Expression():
                return self._expression(value)
        raise Unsupported(f"llvmlite.ir has no {value.__class__.__name__}")

    def _expression(self, value: data.Expression) -> Any:
        decline_if(value.flags or value.op == "addrspacecast", "this constant expression")
        first, *rest = map(self.constant, value.operands)
        if value.type is None:
            return getattr(first, value.op)(*rest)
        if value.op != "getelementptr":
            return getattr(first, value.op)(self.types[value.type])
        pointee = getattr(first.type, "pointee", None)
        decline_if(pointee != self.types[value.type], "a constant address of another type")
        return first.gep(rest)

    def new_node(self, node: data.Node) -> Any:
        decline_if(node.distinct, "a distinct tuple")
        return self.module.add_metadata(list(map(self._node_operand, node.operands)))

    def _node_operand(self, operand: data.NodeOperand) -> Any:
        match operand:
            case None:
                return None
            case data.Text(text):
                return text
            case data.Link(index):
                return self.nodes[index]
        return self.constant(operand)

    def attach(self, metadata: Sequence[data.Attachment], value: Any) -> None:
        decline_if(len({each.name for each in metadata}) < len(metadata), "a kind attached twice")
        for each in metadata:
            value.set_metadata(each.name, self.nodes[each.node])
