"""Operations on integers, and on vectors of them."""

from llconform.reference.ir.model import (
    FALSE,
    I1,
    I8,
    I16,
    I32,
    I64,
    Cast,
    Compare,
    ExtractValue,
    IntType,
    Select,
    StructType,
    Type,
    UnaryOp,
    Value,
)
from llconform.reference.ir.model.opcodes import INTEGER_PREDICATES
from llconform.strategies.programs.builder import ProgramBuilder
from llconform.strategies.programs.statements import operation, statement


def _bits(type: Type) -> int:
    return type.scalar.primitive_bits


@operation("add sub", 40)
@operation("mul and or xor", 24)
def arithmetic(b: ProgramBuilder, opcode: str) -> Value:
    is_logic = opcode in ("and", "or", "xor") and b.chance(0.15)
    type = I1 if is_logic else b.pick(b.types.like_integers)
    operands = b.value(type), b.operand(type)
    left, right = operands[::-1] if b.chance(0.15) else operands
    return b.binary(opcode, left, right, b.flags(opcode))


@operation("udiv sdiv urem srem", 8, "division")
def division(b: ProgramBuilder, opcode: str) -> Value:
    type = b.pick(b.types.like_integers)
    dividend = b.value(type)
    if not b.guards:
        divisor = b.operand(type)
    elif _bits(type) > 4 and b.chance(0.5):
        divisor = b.number(type, b.pick((2, 3, 4, 5, 7, 8, 10, -2, -3, -8)))
    elif opcode[0] == "u":
        divisor = b.binary("or", b.value(type), 1)
    else:  # Neither 0 nor -1.
        divisor = b.value(type)
        is_safe = b.icmp("ugt", b.binary("add", divisor, 1), 1)
        divisor = b.select(is_safe, divisor, b.number(type, 1))
    return b.binary(opcode, dividend, divisor, b.flags(opcode))


def _shift_amount(b: ProgramBuilder, type: Type) -> Value:
    if not b.chance(0.4 if b.guards else 0.8):
        return b.number(type, b.pick((1, _bits(type) - 1, b.choices.below(_bits(type)))))
    return b.below(type, _bits(type))


@operation("shl lshr ashr", 14)
def shift(b: ProgramBuilder, opcode: str) -> Value:
    type = b.pick(b.types.like_integers)
    return b.binary(opcode, b.value(type), _shift_amount(b, type), b.flags(opcode))


@operation("icmp", 30)
def comparison(b: ProgramBuilder, opcode: str) -> Value:
    type, predicate = b.pick(b.types.like_integers), b.pick(INTEGER_PREDICATES)
    flags = b.flags(opcode, 0.15)
    return b.emit(Compare(opcode, predicate, b.value(type), b.operand(type), flags=flags))


@operation("select", 30)
def selection(b: ProgramBuilder, opcode: str) -> Value:
    type = b.pick(b.types.all)
    condition = b.value(type.with_scalar(I1) if b.chance(0.5) else I1)
    return b.emit(Select(condition, b.value(type), b.operand(type)))


@operation("trunc zext sext", 12)
def resize(b: ProgramBuilder, opcode: str) -> Value:
    type = b.pick(b.types.like_integers)
    others = [each for each in (*b.types.integers, I1) if each is not type.scalar]
    narrow, wide = sorted((type, type.with_scalar(b.pick(others))), key=_bits)
    source, result = (wide, narrow) if opcode == "trunc" else (narrow, wide)
    return b.emit(Cast(opcode, b.value(source), result, flags=b.flags(opcode)))


@operation("freeze", 8, "poison")
def freeze(b: ProgramBuilder, opcode: str) -> Value:
    return b.emit(UnaryOp(opcode, b.value(b.pick(b.types.all))))


@statement("guarded-poison", 12, "poison")
def guarded_poison(b: ProgramBuilder, _: str) -> Value:
    """A shift that may be poison, behind a `select` that does not choose it then."""
    type = b.pick(b.types.integers)
    amount = b.value(type)
    shifted = b.binary(b.pick(("shl", "lshr", "ashr")), b.value(type), amount)
    if b.chance(0.3):
        shifted = b.emit(UnaryOp("freeze", shifted))
    in_range = b.icmp("ult", amount, _bits(type))
    if b.chance(0.4):
        test = b.icmp(b.pick(INTEGER_PREDICATES), shifted, b.operand(type))
        return b.select(in_range, test, FALSE)
    return b.select(in_range, shifted, b.operand(type))


@statement("min-max", 10)
def min_max(b: ProgramBuilder, _: str) -> Value:
    type = b.pick(b.types.like_integers)
    x, y = b.value(type), b.operand(type)
    return b.select(b.icmp(b.pick(INTEGER_PREDICATES), x, y), x, y)


@statement("rotate", 4)
def rotate(b: ProgramBuilder, _: str) -> Value:
    type = b.pick(b.types.like_integers)
    value, amount = b.value(type), b.choices.between(1, _bits(type) - 1)
    high, low = b.binary("shl", value, amount), b.binary("lshr", value, _bits(type) - amount)
    return b.binary("or", high, low, b.flags("or"))


@operation("smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat", 3, "intrinsic")
def binary_intrinsic(b: ProgramBuilder, name: str) -> Value:
    type = b.pick(b.types.like_integers)
    return b.intrinsic(name, type, [b.value(type), b.operand(type)])


@operation("sshl.sat ushl.sat", 1, "intrinsic")
def saturating_shift(b: ProgramBuilder, name: str) -> Value:
    type = b.pick(b.types.like_integers)
    return b.intrinsic(name, type, [b.value(type), _shift_amount(b, type)])


@operation("fshl fshr", 3, "intrinsic")
def funnel_shift(b: ProgramBuilder, name: str) -> Value:
    type = b.pick(b.types.like_integers)
    return b.intrinsic(name, type, [b.value(type), b.value(type), b.operand(type)])


@operation("ctpop bitreverse bswap", 3, "intrinsic")
def unary_intrinsic(b: ProgramBuilder, name: str) -> Value:
    type = b.pick(b.types.like_integers)
    if name == "bswap" and _bits(type) % 16:
        type = type.with_scalar(b.pick((I32, I16, I64)))
    return b.intrinsic(name, type, [b.value(type)])


@operation("abs ctlz cttz", 3, "intrinsic")
def counting_intrinsic(b: ProgramBuilder, name: str) -> Value:
    type = b.pick(b.types.like_integers)
    return b.intrinsic(name, type, [b.value(type), b.poison_request()])


@operation("scmp ucmp", 2, "intrinsic", since=19)
def three_way_comparison(b: ProgramBuilder, name: str) -> Value:
    type = b.pick(b.types.like_integers)
    result = type.with_scalar(b.pick((I8, I32, IntType(2))[: 2 + b.uses("odd-integer", 1)]))
    return b.intrinsic(name, result, [b.value(type), b.operand(type)], result, type)


@operation(
    " ".join(f"{s}{op}.with.overflow" for s in "su" for op in ("add", "sub", "mul")), 2, "intrinsic"
)
def with_overflow(b: ProgramBuilder, name: str) -> Value:
    type = b.pick(b.types.like_integers)
    result = StructType((type, type.with_scalar(I1)))
    pair = b.intrinsic(name, result, [b.value(type), b.operand(type)])
    return b.emit(ExtractValue(pair, [int(b.chance(0.6))]))
