"""Types."""

from types import EllipsisType
from typing import Final

from llconform.reference.ir.model.types import (
    LABEL,
    MAX_INT_BITS,
    METADATA,
    PTR,
    TOKEN,
    VOID,
    X86_AMX,
    ArrayType,
    FloatType,
    FunctionType,
    IntType,
    PointerType,
    StructType,
    TargetType,
    Type,
    VectorType,
)
from llconform.reference.ir.model.versions import since
from llconform.reference.ir.reader.actions.registry import action, split_ellipsis
from llconform.reference.ir.reader.actions.scalars import unsigned
from llconform.reference.ir.reader.errors import InvalidError, UnsupportedError, require
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.tokens import Name, Number, Token, Word

_NEVER_IN_MEMORY: Final = (VOID, LABEL, METADATA, TOKEN)
# The numbers of type and integer parameters of the target types that LLVM checks.
_TARGET_TYPE_ARITIES: Final = {
    "aarch64.svcount": (0, 0),
    "riscv.vector.tuple": (1, 1),
    "amdgcn.named.barrier": (0, 1),
}


def is_first_class(reading: Reading, type: Type) -> bool:
    is_opaque = isinstance(type, StructType) and type.is_opaque
    return type.is_first_class and not (is_opaque and reading.version >= 21)


def require_pointee(type: Type) -> None:
    if type in _NEVER_IN_MEMORY or type is X86_AMX:
        raise InvalidError(f"nothing can point to the type '{type}'", rule="type.well-formed")


def _require_element(type: Type) -> None:
    if type in _NEVER_IN_MEMORY or isinstance(type, FunctionType):
        raise InvalidError(f"an element cannot have type '{type}'", rule="type.well-formed")


@action
def type_keyword(reading: Reading) -> bool:
    """Whether a struct or a vector follows, after which LLVM takes the definition to be over."""
    return reading.lookahead.type in ("LBRACE", "LESSTHAN")


@action
def type_definition(
    reading: Reading, name: Name, is_closed: bool, body: Type | None = None
) -> None:
    if is_closed and isinstance(body, (PointerType, FunctionType)):
        raise InvalidError("a type's definition ends with its struct or vector")
    if body is None or type(body) is StructType:
        reading.types.define_struct(name, body)
    else:
        reading.types.define_alias(name, body)


@action
def simple_type(reading: Reading, keyword: Token[Type]) -> Type:
    type = keyword.value
    if type.primitive_bits > MAX_INT_BITS and reading.version >= 14:
        raise InvalidError("the width of this integer type is out of range", keyword.position)
    return type


@action
def void_type(_: Reading) -> Type:
    return VOID


@action
def metadata_type(_: Reading) -> Type:
    return METADATA


@action
def named_type(reading: Reading, name: Name) -> Type:
    return reading.types.get(name)


@action
def address_space(reading: Reading, space: Name) -> int:
    if isinstance(space.value, int):
        number = unsigned(Token(space.type, space.value, space.position))
        require(number < 1 << 24 or reading.version < 16, "an address space has 24 bits")
        return number % (1 << 24)
    reading.require_version(since(16), "a named address space", space.position)
    if (named := reading.layout.address_space_named(space.value)) is None:
        raise InvalidError(f"the data layout has no address space '{space.value}'", space.position)
    return named


@action
def opaque_pointer_type(reading: Reading, space: int | None) -> Type:
    following = reading.lookahead
    if following.type in ("STAR", "ADDRSPACE"):
        raise InvalidError("'ptr*' is invalid: use 'ptr'", following.position)
    if reading.version == 14:
        raise InvalidError("LLVM 14 has typed pointers, and no 'ptr'")
    if reading.module.keeps_typed_pointers:
        raise InvalidError("LLVM 15 reads no 'ptr' in a text whose first pointer is typed")
    if reading.typed_pointers:
        raise UnsupportedError("LLVM 13's experimental 'ptr' among typed pointers is not modelled")
    return PointerType(space) if space else PTR


@action
def typed_pointer_type(reading: Reading, pointee: Type, space: int | None) -> Type:
    require_pointee(pointee)
    return reading.types.nested(reading.pointer_to(pointee, space or 0))


@action
def array_type(reading: Reading, count: Number, element: Type) -> Type:
    require(0 <= count.value < 1 << 64, "an array's length has 64 bits", count.position)
    _require_element(element)
    require(
        element is not X86_AMX, "an element cannot have type 'x86_amx'", rule="type.well-formed"
    )
    if isinstance(element, VectorType) and element.scalable:
        reading.require_version(since(18), "an array of scalable vectors")
    return reading.types.nested(ArrayType(element, count.value))


@action
def vector_type(reading: Reading, count: Number, element: Type, scalable: bool = False) -> Type:
    require(
        unsigned(count),
        "a vector needs at least one element",
        count.position,
        rule="type.well-formed",
    )
    is_test_type = isinstance(element, TargetType) and element.name == "llvm.test.vectorelement"
    is_test_type &= reading.version >= 21
    if not (is_test_type or isinstance(element, (IntType, FloatType, PointerType))):
        raise InvalidError(
            f"a vector cannot have elements of type '{element}'",
            count.position,
            rule="type.well-formed",
        )
    return VectorType(element, count.value, scalable)


@action
def scalable_vector_type(reading: Reading, count: Number, element: Type) -> Type:
    return vector_type(reading, count, element, scalable=True)


@action
def struct_type(reading: Reading, elements: list[Type] | None, packed: bool = False) -> Type:
    for element in elements or ():
        _require_element(element)
    return reading.types.nested(StructType(elements or (), packed))


@action
def packed_struct_type(reading: Reading, elements: list[Type] | None) -> Type:
    return struct_type(reading, elements, packed=True)


@action
def function_type(
    reading: Reading, result: Type, written: list[Type | EllipsisType] | None
) -> FunctionType:
    parameters, variadic = split_ellipsis(written)
    if result in (LABEL, METADATA) or isinstance(result, FunctionType):
        raise InvalidError(f"a function cannot return the type '{result}'", rule="type.well-formed")
    for type in parameters:
        if not is_first_class(reading, type) or (type is LABEL and reading.version >= 21):
            raise InvalidError(f"a parameter cannot have type '{type}'", rule="type.well-formed")
    return reading.types.nested(FunctionType(result, parameters, variadic))


@action
def target_type(reading: Reading, name: Word, parameters: list[Type | Number] | None) -> Type:
    reading.require_version(since(16), "a target extension type", name.position)
    types: list[Type] = []
    integers: list[int] = []
    for parameter in parameters or ():
        if isinstance(parameter, Type):
            require(not integers, "a target type's integers come after its types", name.position)
            types.append(parameter)
        else:
            integers.append(unsigned(parameter))
    arity = len(types), len(integers)
    if reading.version >= 20 and _TARGET_TYPE_ARITIES.get(name.value, arity) != arity:
        raise InvalidError(f"wrong parameters for the target type '{name.value}'", name.position)
    return reading.types.nested(TargetType(name.value, types, integers, reading.version))
