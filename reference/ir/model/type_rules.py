"""What the types of an operation's operands allow, for instructions and constants alike."""

from collections.abc import Sequence

from llconform.reference.ir.model.constants import ConstantInt, element_type, splat_value
from llconform.reference.ir.model.opcodes import OPCODES, Family
from llconform.reference.ir.model.types import (
    I1,
    I32,
    ArrayType,
    FloatType,
    IntType,
    NamedStructType,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from llconform.reference.ir.model.values import ModelError, Value


def lanes(type: Type) -> tuple[int, bool] | None:
    """A vector's count and whether it is scalable; None for other types."""
    return (type.count, type.scalable) if isinstance(type, VectorType) else None


def takes_operands_of(opcode: str, type: Type) -> bool:
    """Whether an arithmetic operation or a comparison works on this type."""
    if opcode == "icmp":
        return isinstance(type.scalar, (IntType, PointerType))
    is_integer = OPCODES[opcode].family is Family.INTEGER_BINARY
    return isinstance(type.scalar, IntType if is_integer else FloatType)


def can_select(condition: Type, values: Type) -> bool:
    return condition in (I1, values.with_scalar(I1))


def can_access_lane(vector: Type, index: Type) -> bool:
    return isinstance(vector, VectorType) and isinstance(index, IntType)


def operation_type(opcode: str, types: Sequence[Type]) -> Type | None:
    """Of arithmetic, a `select` or a vector operation; None if its operands do not fit.

    For `shufflevector`, the type of its operands.
    """
    match opcode, types:
        case "select", (condition, left, right):
            return left if left is right and can_select(condition, left) else None
        case "extractelement", (vector, index):
            return vector.scalar if can_access_lane(vector, index) else None
        case "insertelement", (vector, inserted, index):
            return vector if can_access_lane(vector, index) and inserted is vector.scalar else None
        case "shufflevector", (left, right, _):
            return left if left is right and isinstance(left, VectorType) else None
    return types[0] if types[0] is types[-1] and takes_operands_of(opcode, types[0]) else None


def struct_index(index: Value) -> int | None:
    """The field that a `getelementptr` index selects: it must be a constant `i32`, or a splat."""
    if isinstance(index.type, VectorType) and not index.type.scalable:
        index = splat_value(index) or index
    return index.value if isinstance(index, ConstantInt) and index.type is I32 else None


def gep_indexed_type(source_type: Type, indices: Sequence[Value]) -> Type | None:
    """The type that a `getelementptr` points at. The first index steps over `source_type`."""
    type: Type | None = source_type
    for index in indices[1:]:
        if isinstance(type, StructType):
            field = struct_index(index)
            type = None if field is None else element_type(type, field)
        elif isinstance(type, (ArrayType, VectorType)):
            type = type.element
        else:
            return None
    return type


def gep_result_type(source_type: Type, pointer: Value, indices: Sequence[Value]) -> Type:
    """A pointer into the base's address space, or a vector of them if any operand is a vector."""
    result = pointer.type.scalar
    if isinstance(result, PointerType) and result.pointee is not None:
        result = PointerType(result.address_space, gep_indexed_type(source_type, indices))
    for operand in (pointer, *indices):
        if isinstance(operand.type, VectorType):
            return operand.type.with_scalar(result)
    return result


def extracted_type(aggregate: Type, indices: Sequence[int]) -> Type | None:
    """The type that `extractvalue` indices select; None if they select nothing."""
    type: Type | None = aggregate
    for index in indices:
        if type is None or not type.is_aggregate:
            return None
        type = element_type(type, index)
    return type


def shuffle_result_type(operand: Type, mask: Sequence[int]) -> VectorType:
    if not isinstance(operand, VectorType):
        raise ModelError(f"cannot shuffle a value of type {operand}")
    return VectorType(operand.element, len(mask), operand.scalable)


def takes_fast_math_flags(type: Type, version: int) -> bool:
    """Whether a `phi`, `select` or `call` of this type is a floating-point operation."""
    if isinstance(type, StructType):
        if version < 20 or isinstance(type, NamedStructType) or len(set(type.elements)) != 1:
            return False
        type = type.elements[0]
    else:
        while isinstance(type, ArrayType):
            type = type.element
    return isinstance(type.scalar, FloatType)


# The classes of a cast's operand and result, and the sign of its change in width if it has one.
_CASTS: dict[str, tuple[type[Type], type[Type], int]] = {
    "trunc": (IntType, IntType, -1),
    "zext": (IntType, IntType, 1),
    "sext": (IntType, IntType, 1),
    "fptrunc": (FloatType, FloatType, -1),
    "fpext": (FloatType, FloatType, 1),
    "fptoui": (FloatType, IntType, 0),
    "fptosi": (FloatType, IntType, 0),
    "uitofp": (IntType, FloatType, 0),
    "sitofp": (IntType, FloatType, 0),
    "ptrtoint": (PointerType, IntType, 0),
    "ptrtoaddr": (PointerType, IntType, 0),
    "inttoptr": (IntType, PointerType, 0),
}


def cast_is_valid(opcode: str, source: Type, result: Type) -> bool:
    if any(not type.is_first_class or type.is_aggregate for type in (source, result)):
        return False
    if opcode == "bitcast":
        return _bitcast_is_valid(source, result)
    if lanes(source) != lanes(result):
        return False
    source, result = source.scalar, result.scalar
    if opcode == "addrspacecast":
        return (
            isinstance(source, PointerType)
            and isinstance(result, PointerType)
            and source.address_space != result.address_space
        )
    source_class, result_class, growth = _CASTS[opcode]
    if not (isinstance(source, source_class) and isinstance(result, result_class)):
        return False
    return growth == 0 or (result.primitive_bits - source.primitive_bits) * growth > 0


def _bitcast_is_valid(source: Type, result: Type) -> bool:
    match source.scalar, result.scalar:
        case PointerType(source_space), PointerType(result_space):
            one = (1, False)
            return source_space == result_space and (lanes(source) or one) == (lanes(result) or one)
        case (PointerType(), _) | (_, PointerType()):
            return False
    return source.primitive_bits == result.primitive_bits and (
        not source.primitive_bits or source.is_scalable == result.is_scalable
    )
