"""The type that llvmlite gives a getelementptr."""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]

from llconform.adapters.libraries.llvmlite.tables import float_type
from llconform.cases.gep import types as plain
from llconform.cases.gep.addresses import GepCase, GepTypes
from llconform.cases.gep.paths import Index


def gep_types(case: GepCase) -> GepTypes:
    operands = [_type(each) for each in (case.pointer, *(index.type for index in case.indices))]
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), operands), "f")
    pointer, *variables = function.args
    indices = list(map(_index, case.indices, variables))
    builder = ir.IRBuilder(function.append_basic_block())
    result = builder.gep(pointer, indices, source_etype=_type(case.source)).type
    if isinstance(result, ir.VectorType):
        return GepTypes(plain.Vector(result.count, plain.Pointer(result.element.addrspace)))
    return GepTypes(plain.Pointer(result.addrspace))


def _type(type: plain.TypeData) -> Any:
    match type:
        case plain.Int(bits):
            return ir.IntType(bits)
        case plain.Float(name):
            return float_type(name)
        case plain.Pointer(address_space):
            return ir.PointerType(addrspace=address_space)
        case plain.Array(count, element):
            return ir.ArrayType(_type(element), count)
        case plain.Vector(count, element):
            return ir.VectorType(_type(element), count)
        case plain.Structure(elements, packed):
            return ir.LiteralStructType(map(_type, elements), packed)


def _index(index: Index, variable: Any) -> Any:
    if isinstance(index.value, tuple):
        return ir.Constant(variable.type, list(map(int, index.value)))
    return variable if index.value is None else ir.Constant(variable.type, index.number)
