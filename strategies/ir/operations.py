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
from llconform.strategies.ir.body import Body
from llconform.strategies.ir.flags import flags_for
from llconform.strategies.layouts import ADDRESS_SPACES

_USUAL_INTEGERS: Final = (I32, I64, I8, I16, I1)


def fast_math(body: Body, opcode: str, type: Type) -> frozenset[str]:
    """The flags of a `phi`, `select` or `call`, which has none unless its result is a float."""
    return flags_for(body.plan, opcode) if isinstance(type.scalar, FloatType) else NO_FLAGS


def _binary(body: Body, opcode: str, type: Type) -> Instruction:
    return BinaryOp(opcode, body.value(type), body.value(type), flags=flags_for(body.plan, opcode))


def integer_arithmetic(body: Body) -> Instruction:
    opcodes = opcodes_in(Family.INTEGER_BINARY, version=body.plan.version)
    return _binary(body, body.pick(opcodes), body.pick(body.stock.like_integers))


def float_arithmetic(body: Body) -> Instruction:
    type = body.pick(body.stock.like_floats)
    if body.chance(0.17):
        return UnaryOp("fneg", body.value(type), flags=flags_for(body.plan, "fneg"))
    opcodes = opcodes_in(Family.FLOAT_BINARY, version=body.plan.version)
    return _binary(body, body.pick(opcodes), type)


def _compare(body: Body, opcode: str, predicate: str, type: Type) -> Instruction:
    flags = flags_for(body.plan, opcode)
    return Compare(opcode, predicate, body.value(type), body.value(type), flags=flags)


def icmp(body: Body) -> Instruction:
    stock = body.stock
    types = stock.like_pointers if stock.pointers and body.chance(0.2) else stock.like_integers
    return _compare(body, "icmp", body.pick(INTEGER_PREDICATES), body.pick(types))


def fcmp(body: Body) -> Instruction:
    return _compare(body, "fcmp", body.pick(FLOAT_PREDICATES), body.pick(body.stock.like_floats))


def select(body: Body) -> Instruction:
    type = body.pick(body.stock.all)
    condition = body.value(type.with_scalar(I1) if body.chance(0.6) else I1)
    flags = fast_math(body, "select", type)
    return Select(condition, body.value(type), body.value(type), flags=flags)


def freeze(body: Body) -> Instruction:
    return UnaryOp("freeze", body.any_value())


def phi(body: Body) -> Phi:
    """Its entries come when all the blocks have been written."""
    type = body.pick(body.stock.all)
    return Phi(type, flags=fast_math(body, "phi", type))


def _cast(body: Body, opcode: str, source: Type, scalar: Type) -> Instruction:
    result = source.with_scalar(scalar)
    return Cast(opcode, body.value(source), result, flags=flags_for(body.plan, opcode))


def integer_cast(body: Body) -> Instruction:
    source, result = body.pick(body.stock.like_integers), body.pick(body.stock.integers)
    if result is source.scalar:
        result = body.pick([type for type in _USUAL_INTEGERS if type is not result])
    is_wider = result.bits > source.scalar.primitive_bits
    return _cast(body, body.pick(("zext", "sext")) if is_wider else "trunc", source, result)


def float_cast(body: Body) -> Instruction:
    stock = body.stock
    if body.chance(0.33):
        opcode = body.pick(("uitofp", "sitofp"))
        return _cast(body, opcode, body.pick(stock.like_integers), body.pick(stock.floats))
    source, result = body.pick(stock.like_floats), stock.maker.floating_point()
    growth = result.bits - source.scalar.primitive_bits
    if growth and body.chance(0.8):
        return _cast(body, "fpext" if growth > 0 else "fptrunc", source, result)
    return _cast(body, body.pick(("fptoui", "fptosi")), source, body.pick(stock.integers))


def pointer_cast(body: Body) -> Instruction:
    stock = body.stock
    if body.chance(0.5):
        return _cast(body, "inttoptr", body.pick(stock.like_integers), body.pick(stock.pointers))
    return _cast(body, "ptrtoint", body.pick(stock.like_pointers), body.pick(stock.integers))


def _a_pointer(body: Body) -> tuple[Type, PointerType]:
    """A pointer or a vector of them, and the pointer."""
    source = body.pick(body.stock.like_pointers)
    assert isinstance(source.scalar, PointerType)
    return source, source.scalar


def ptrtoaddr(body: Body) -> Instruction:
    source, pointer = _a_pointer(body)
    address = IntType(body.plan.layout.index_bits(pointer.address_space))
    return _cast(body, "ptrtoaddr", source, address)


def addrspacecast(body: Body) -> Instruction:
    source, pointer = _a_pointer(body)
    space = body.pick([space for space in ADDRESS_SPACES if space != pointer.address_space])
    return _cast(body, "addrspacecast", source, PointerType(space, pointer.pointee))


def bitcast(body: Body) -> Instruction:
    stock = body.stock
    source = body.pick([type for type in stock.all if not type.is_aggregate])
    if isinstance(source.scalar, PointerType):
        pointer = body.plan.pointer_to(body.pick(stock.all), source.scalar.address_space)
        return _cast(body, "bitcast", source, pointer)
    bits = source.primitive_bits
    results = [*stock.floats, *stock.vectors, *_USUAL_INTEGERS]
    if "vector" in body.plan.features and bits % 8 == 0:
        results.append(VectorType(I8, bits // 8, source.is_scalable))
    fitting = [
        type
        for type in results
        if type.primitive_bits == bits and type is not source
        if cast_is_valid("bitcast", source, type)
    ]
    return Cast("bitcast", body.value(source), body.pick(fitting or [source]))


def vector_element(body: Body) -> Instruction:
    type = body.pick(body.stock.vectors)
    vector, index = body.value(type), body.value(body.pick(body.stock.integers))
    if body.chance(0.5):
        return InsertElement(vector, body.value(type.element), index)
    return ExtractElement(vector, index)


def shufflevector(body: Body) -> Instruction:
    plan, type = body.plan, body.pick(body.stock.vectors)
    count = body.pick((type.count, type.count, 1, 2, 4))
    first = -1 if ("poison" if plan.version >= 17 else "undef") in plan.features else 0
    if type.scalable:
        mask = [body.pick((0, first))] * count
    else:
        mask = [plan.choices.between(first, 2 * type.count - 1) for _ in range(count)]
    return ShuffleVector(body.value(type), body.value(type), mask)


def _element_count(type: Type) -> int:
    return type.count if isinstance(type, ArrayType) else len(type.subtypes) * type.is_aggregate


def aggregate_value(body: Body) -> Instruction:
    types = [type for type in body.stock.aggregates if _element_count(type)]
    type = element = body.pick(types or [StructType([I32, I1])])
    indices: list[int] = []
    while (count := _element_count(element)) and (not indices or body.chance(0.6)):
        indices.append(body.plan.choices.below(count))
        element = element.subtypes[indices[-1] if isinstance(element, StructType) else 0]
    if body.chance(0.5):
        return InsertValue(body.value(type), body.value(element), indices)
    return ExtractValue(body.value(type), indices)
