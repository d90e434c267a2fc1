"""Instructions that compute a value from their operands alone."""

from typing import Final

from llconform.reference.ir.model import (
    I1,
    I8,
    I16,
    I32,
    I64,
    ArrayType,
    BinaryOp,
    Cast,
    Compare,
    ExtractElement,
    ExtractValue,
    FloatType,
    InsertElement,
    InsertValue,
    Instruction,
    IntType,
    Phi,
    PointerType,
    Select,
    ShuffleVector,
    StructType,
    Type,
    UnaryOp,
    VectorType,
)
from llconform.reference.ir.model.opcodes import (
    FLOAT_PREDICATES,
    INTEGER_PREDICATES,
    NO_FLAGS,
    Family,
    opcodes_in,
)
from llconform.reference.ir.model.type_rules import cast_is_valid
from llconform.strategies.ir.builder import ModuleBuilder
from llconform.strategies.layouts import ADDRESS_SPACES

_USUAL_INTEGERS: Final = (I32, I64, I8, I16, I1)


def fast_math(b: ModuleBuilder, opcode: str, type: Type) -> frozenset[str]:
    """The flags of a `phi`, `select` or `call`, which has none unless its result is a float."""
    return b.flags(opcode) if isinstance(type.scalar, FloatType) else NO_FLAGS


def _binary(b: ModuleBuilder, opcode: str, type: Type) -> Instruction:
    return BinaryOp(opcode, b.value(type), b.value(type), flags=b.flags(opcode))


def integer_arithmetic(b: ModuleBuilder) -> Instruction:
    opcodes = opcodes_in(Family.INTEGER_BINARY, version=b.version)
    return _binary(b, b.pick(opcodes), b.pick(b.types.like_integers))


def float_arithmetic(b: ModuleBuilder) -> Instruction:
    type = b.pick(b.types.like_floats)
    if b.chance(0.17):
        return UnaryOp("fneg", b.value(type), flags=b.flags("fneg"))
    opcodes = opcodes_in(Family.FLOAT_BINARY, version=b.version)
    return _binary(b, b.pick(opcodes), type)


def _compare(b: ModuleBuilder, opcode: str, predicate: str, type: Type) -> Instruction:
    flags = b.flags(opcode)
    return Compare(opcode, predicate, b.value(type), b.value(type), flags=flags)


def icmp(b: ModuleBuilder) -> Instruction:
    types = b.types.like_pointers if b.types.pointers and b.chance(0.2) else b.types.like_integers
    return _compare(b, "icmp", b.pick(INTEGER_PREDICATES), b.pick(types))


def fcmp(b: ModuleBuilder) -> Instruction:
    return _compare(b, "fcmp", b.pick(FLOAT_PREDICATES), b.pick(b.types.like_floats))


def select(b: ModuleBuilder) -> Instruction:
    type = b.pick(b.types.all)
    condition = b.value(type.with_scalar(I1) if b.chance(0.6) else I1)
    flags = fast_math(b, "select", type)
    return Select(condition, b.value(type), b.value(type), flags=flags)


def freeze(b: ModuleBuilder) -> Instruction:
    return UnaryOp("freeze", b.any_value())


def phi(b: ModuleBuilder) -> Phi:
    """Its entries come when all the blocks have been written."""
    type = b.pick(b.types.all)
    return Phi(type, flags=fast_math(b, "phi", type))


def _cast(b: ModuleBuilder, opcode: str, source: Type, scalar: Type) -> Instruction:
    result = source.with_scalar(scalar)
    return Cast(opcode, b.value(source), result, flags=b.flags(opcode))


def integer_cast(b: ModuleBuilder) -> Instruction:
    source, result = b.pick(b.types.like_integers), b.pick(b.types.integers)
    if result is source.scalar:
        result = b.pick([type for type in _USUAL_INTEGERS if type is not result])
    is_wider = result.bits > source.scalar.primitive_bits
    return _cast(b, b.pick(("zext", "sext")) if is_wider else "trunc", source, result)


def float_cast(b: ModuleBuilder) -> Instruction:
    types = b.types
    if b.chance(0.33):
        opcode = b.pick(("uitofp", "sitofp"))
        return _cast(b, opcode, b.pick(types.like_integers), b.pick(types.floats))
    source, result = b.pick(types.like_floats), b.type_generator.floating_point()
    growth = result.bits - source.scalar.primitive_bits
    if growth and b.chance(0.8):
        return _cast(b, "fpext" if growth > 0 else "fptrunc", source, result)
    return _cast(b, b.pick(("fptoui", "fptosi")), source, b.pick(types.integers))


def pointer_cast(b: ModuleBuilder) -> Instruction:
    types = b.types
    if b.chance(0.5):
        return _cast(b, "inttoptr", b.pick(types.like_integers), b.pick(types.pointers))
    return _cast(b, "ptrtoint", b.pick(types.like_pointers), b.pick(types.integers))


def _a_pointer(b: ModuleBuilder) -> tuple[Type, PointerType]:
    """A pointer or a vector of them, and the pointer."""
    source = b.pick(b.types.like_pointers)
    assert isinstance(source.scalar, PointerType)
    return source, source.scalar


def ptrtoaddr(b: ModuleBuilder) -> Instruction:
    source, pointer = _a_pointer(b)
    address = IntType(b.layout.index_bits(pointer.address_space))
    return _cast(b, "ptrtoaddr", source, address)


def addrspacecast(b: ModuleBuilder) -> Instruction:
    source, pointer = _a_pointer(b)
    space = b.pick([space for space in ADDRESS_SPACES if space != pointer.address_space])
    return _cast(b, "addrspacecast", source, PointerType(space, pointer.pointee))


def bitcast(b: ModuleBuilder) -> Instruction:
    types = b.types
    source = b.pick([type for type in types.all if not type.is_aggregate])
    if isinstance(source.scalar, PointerType):
        pointer = b.pointer_type(b.pick(types.all), source.scalar.address_space)
        return _cast(b, "bitcast", source, pointer)
    bits = source.primitive_bits
    results = [*types.floats, *types.vectors, *_USUAL_INTEGERS]
    if "vector" in b.features and bits % 8 == 0:
        results.append(VectorType(I8, bits // 8, source.is_scalable))
    fitting = [
        type
        for type in results
        if type.primitive_bits == bits and type is not source
        if cast_is_valid("bitcast", source, type)
    ]
    return Cast("bitcast", b.value(source), b.pick(fitting or [source]))


def vector_element(b: ModuleBuilder) -> Instruction:
    type = b.pick(b.types.vectors)
    vector, index = b.value(type), b.value(b.pick(b.types.integers))
    if b.chance(0.5):
        return InsertElement(vector, b.value(type.element), index)
    return ExtractElement(vector, index)


def shufflevector(b: ModuleBuilder) -> Instruction:
    type = b.pick(b.types.vectors)
    count = b.pick((type.count, type.count, 1, 2, 4))
    first = -1 if ("poison" if b.version >= 17 else "undef") in b.features else 0
    if type.scalable:
        mask = [b.pick((0, first))] * count
    else:
        mask = [b.choices.between(first, 2 * type.count - 1) for _ in range(count)]
    return ShuffleVector(b.value(type), b.value(type), mask)


def _element_count(type: Type) -> int:
    return type.count if isinstance(type, ArrayType) else len(type.subtypes) * type.is_aggregate


def aggregate_value(b: ModuleBuilder) -> Instruction:
    types = [type for type in b.types.aggregates if _element_count(type)]
    type = element = b.pick(types or [StructType([I32, I1])])
    indices: list[int] = []
    while (count := _element_count(element)) and (not indices or b.chance(0.6)):
        indices.append(b.choices.below(count))
        element = element.subtypes[indices[-1] if isinstance(element, StructType) else 0]
    if b.chance(0.5):
        return InsertValue(b.value(type), b.value(element), indices)
    return ExtractValue(b.value(type), indices)
