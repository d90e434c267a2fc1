"""Operands, and constants other than expressions.

The text of most values means nothing without a type. Until that is known, a value is its token, or
a function that makes it from a type.
"""

from collections.abc import Callable, Sequence
from typing import Any, Final, TypeAlias

from llconform.reference.ir.model import constants, floats
from llconform.reference.ir.model.blocks import Block
from llconform.reference.ir.model.constants import (
    BlockAddress,
    Constant,
    ConstantFloat,
    ConstantInt,
    ConstantNull,
    ConstantPtrAuth,
    DSOLocalEquivalent,
    NoCFI,
    Poison,
    Undef,
)
from llconform.reference.ir.model.functions import Function
from llconform.reference.ir.model.types import (
    DOUBLE,
    I8,
    I32,
    I64,
    LABEL,
    TOKEN,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    TargetType,
    Type,
    VectorType,
)
from llconform.reference.ir.model.values import Value, to_bytes
from llconform.reference.ir.model.versions import since
from llconform.reference.ir.reader.actions.registry import action
from llconform.reference.ir.reader.actions.types import is_first_class
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.literals import FloatLiteral
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.tokens import Name, Token, Word

Maker: TypeAlias = Callable[[Type], Value]
Untyped: TypeAlias = Token[Any] | Constant | Maker

_UNIFORM: Final[dict[str, Callable[[Type], Constant]]] = {
    "undef": Undef,
    "poison": Poison,
    "zeroinitializer": constants.null_value,
}


@action
def operand(reading: Reading, type: Type, written: Untyped) -> Value:
    if isinstance(written, Token):
        if written.type == "LOCAL_NAME":
            if reading.function is None:
                raise InvalidError("a local value is used outside its function", written.position)
            return reading.function.get(written, type)
        if written.type == "GLOBAL_NAME":
            return reading.globals.get(written, type)
        literal = _LITERALS[written.type](reading, type, written.value)
        if literal is None or literal.type is not type:
            raise InvalidError(
                f"this is not a constant of type '{type}'",
                written.position,
                rule="constant.literal",
            )
        return literal
    value = written if isinstance(written, Constant) else written(type)
    if value.type is not type:
        raise InvalidError(
            f"a constant of type '{value.type}' is used as '{type}'", rule="constant.elements"
        )
    return value


def as_constants(values: Sequence[Value] | None) -> list[Constant]:
    found = [value for value in values or () if isinstance(value, Constant)]
    require(len(found) == len(values or ()), "expected a constant")
    return found


def as_constant(value: Value) -> Constant:
    return as_constants((value,))[0]


def as_block(value: Value) -> Block:
    if not isinstance(value, Block):
        raise InvalidError("expected a block")
    return value


def _integer(reading: Reading, type: Type, number: int) -> Constant | None:
    if number < 0:
        reading.imply(type.primitive_bits // 64)
    return ConstantInt(type, number) if isinstance(type, IntType) else None


def _float(reading: Reading, type: Type, literal: FloatLiteral) -> Constant | None:
    """The narrower formats can be written as doubles, which they must hold exactly."""
    if not isinstance(type, FloatType):
        return None
    if literal.type is DOUBLE and type.bits <= DOUBLE.bits:
        bits = floats.narrow_from_double(type, literal.bits)
        return None if bits is None else ConstantFloat(type, bits)
    if literal.bits >> literal.type.bits and reading.version >= 22:
        return None
    return ConstantFloat(literal.type, literal.bits % (1 << literal.type.bits))


def _keyword(reading: Reading, type: Type, keyword: str) -> Constant | None:
    match keyword:
        case "true" | "false":
            return constants.TRUE if keyword == "true" else constants.FALSE
        case "null":
            return ConstantNull(type) if isinstance(type, PointerType) else None
        case "none":
            return ConstantNull(TOKEN)
        case "zeroinitializer" if isinstance(type, TargetType) and not type.has_zero:
            return None
    return _UNIFORM[keyword](type) if type is not LABEL and is_first_class(reading, type) else None


_LITERALS: Final[dict[str, Callable[[Reading, Type, Any], Constant | None]]] = {
    "INTEGER": _integer,
    "FLOAT": _float,
    "LITERAL": _keyword,
}


@action
def string_constant(_: Reading, text: Word) -> Constant:
    return constants.string(to_bytes(text.value))


def _uniformly_typed(values: Sequence[Value]) -> Type:
    type = values[0].type
    require(
        all(value.type is type for value in values),
        "the elements have different types",
        rule="constant.elements",
    )
    return type


@action
def array_constant(reading: Reading, elements: list[Value] | None) -> Untyped:
    if elements:
        type = ArrayType(_uniformly_typed(elements), len(elements))
        return constants.aggregate(type, as_constants(elements))

    def empty(type: Type) -> Constant:
        require(
            isinstance(type, ArrayType) and not type.count,
            f"'[]' is not a '{type}'",
            rule="constant.elements",
        )
        return Poison(type) if reading.version >= 20 else Undef(type)

    return empty


@action
def vector_constant(_: Reading, elements: list[Value]) -> Constant:
    type = VectorType(_uniformly_typed(elements), len(elements))
    return constants.aggregate(type, as_constants(elements))


@action
def struct_constant(_: Reading, elements: list[Value] | None, packed: bool = False) -> Maker:
    fields = as_constants(elements)
    written = StructType([field.type for field in fields], packed)

    def make(type: Type) -> Constant:
        if not (isinstance(type, StructType) and StructType(type.elements, type.packed) is written):
            raise InvalidError(
                f"a constant of type '{written}' is used as '{type}'", rule="constant.elements"
            )
        return constants.aggregate(type, fields)

    return make


@action
def packed_struct_constant(reading: Reading, elements: list[Value] | None) -> Maker:
    return struct_constant(reading, elements, packed=True)


@action
def splat_constant(reading: Reading, element: Value) -> Maker:
    reading.require_version(since(18), "'splat'")

    def make(type: Type) -> Constant:
        if not (isinstance(type, VectorType) and type.element is element.type):
            raise InvalidError(
                f"a splat of '{element.type}' is used as '{type}'", rule="constant.elements"
            )
        reading.imply(type.count)
        return constants.splat(type, as_constant(element))

    return make


@action
def block_address(reading: Reading, function_name: Name, label: Name) -> Untyped:
    scope, key = reading.globals, function_name.value
    function = None if key in scope.undefined else scope.values.get(key)
    if function is None:
        expected = scope.expected_blocks[key]
        block, _ = expected.setdefault(label.value, (Block(), label.position))
        return lambda type: BlockAddress(block, _code_pointer(reading, type))
    if not isinstance(function, Function) or (function.is_declaration and not reading.function):
        raise InvalidError(f"'@{key}' is not a function with a body", function_name.position)
    if reading.function and reading.function.function is function:
        found: Value | None = reading.function.get(label, LABEL)
    elif isinstance(label.value, str):
        found = function.symbols.get(label.value)
    else:
        raise InvalidError("a finished function's blocks have no numbers", label.position)
    if not isinstance(found, Block):
        raise InvalidError(f"'%{label.value}' is not a block of '@{key}'", label.position)
    return BlockAddress(found, reading.pointer_to(I8, function.address_space))


def _code_pointer(reading: Reading, type: Type) -> Type:
    return reading.pointer_to(I8, type.address_space if isinstance(type, PointerType) else 0)


@action
def wrapped_global(reading: Reading, keyword: Word, name: Name) -> Maker:
    if keyword.value == "no_cfi":
        reading.require_version(since(14), "'no_cfi'", keyword.position)
        return lambda type: NoCFI(reading.globals.get(name, type))
    if name.value not in reading.globals.values:
        reading.require_version(since(16), "'dso_local_equivalent' of a later function")
    reading.globals.expected_functions.append(name)
    return lambda type: DSOLocalEquivalent(reading.globals.get(name, type))


@action
def signed_pointer(reading: Reading, operands: list[Value]) -> Constant:
    reading.require_version(since(22 if len(operands) > 4 else 19), "this 'ptrauth' constant")
    require(2 <= len(operands) <= 5, "'ptrauth' takes two to five operands")
    for index, value in enumerate(operands):
        if type := {1: I32, 2: I64}.get(index):
            is_number = isinstance(value, ConstantInt) and value.type is type
            require(is_number, f"operand {index + 1} of 'ptrauth' must be an {type} number")
        else:
            is_pointer = isinstance(value.type, PointerType)
            require(is_pointer, f"operand {index + 1} of 'ptrauth' must be a pointer")
    return ConstantPtrAuth(*as_constants(operands))
