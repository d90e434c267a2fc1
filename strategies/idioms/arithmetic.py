"""Idioms of straight-line arithmetic."""

from functools import reduce
from typing import Final

from llconform.reference.ir.model import (
    DOUBLE,
    FLOAT,
    I1,
    I8,
    I16,
    I32,
    I64,
    FloatType,
    IntType,
    Type,
    UnaryOp,
    Value,
    VectorType,
)
from llconform.strategies import numbers
from llconform.strategies.idioms.builder import IdiomBuilder
from llconform.strategies.idioms.expressions import (
    compared,
    condition,
    expression,
    is_float,
    term,
    test_of,
)
from llconform.strategies.idioms.table import idiom
from llconform.strategies.peepholes import expressions
from llconform.strategies.peepholes.expressions import joined
from llconform.strategies.peepholes.operations import (
    ARITHMETIC,
    SHIFTS,
)

#: Each opcode with the one that undoes it, and with an operand that changes nothing.
_INVERSES: Final = {
    "add": ("sub", 0),
    "sub": ("add", 0),
    "xor": ("xor", 0),
    "mul": ("sdiv", 1),
    "shl": ("lshr", 0),
    "lshr": ("shl", 0),
    "and": ("or", -1),
    "or": ("and", 0),
}


def _any_number(b: IdiomBuilder, floats: float) -> Type:
    return b.pick(b.types.like_floats if b.uses("float", floats) else b.types.like_integers)


@idiom("integers")
def integers(b: IdiomBuilder) -> Value:
    return expressions.peephole(b.writer, b.value(b.pick(b.types.like_integers)))


@idiom("floats")
def floats(b: IdiomBuilder) -> Value:
    return expressions.peephole(b.writer, b.value(_any_number(b, 1)))


@idiom("vectors")
def vectors(b: IdiomBuilder) -> Value:
    type = VectorType(_any_number(b, 0.25).scalar, b.types.lanes)
    return expressions.peephole(b.writer, b.value(type))


@idiom("guarded")
def guarded(b: IdiomBuilder) -> Value:
    """What is computed from a value counts only if a test of that value holds."""
    value = b.value(_any_number(b, 0.35))
    if b.chance(0.65):
        return expressions.guarded(b.writer, value)
    return joined(b.writer, test_of(b, value), test_of(b, expressions.simple(b.writer, value)))


@idiom("clamp")
def clamp(b: IdiomBuilder) -> Value:
    result = expressions.clamp(b.writer, term(b, _any_number(b, 0.5), b.chance(0.3)))
    return result if b.chance(0.8) else b.writer.converted(result, b.integer_type())


@idiom("identity")
def identity(b: IdiomBuilder) -> Value:
    """An operation that is undone or changes nothing, or nearly so."""
    value = term(b, type := b.pick(b.types.like_integers), 1)
    opcode = b.pick([*_INVERSES])
    inverse, neutral = _INVERSES[opcode]
    if b.chance(0.4):
        result = b.flagged(opcode, value, b.number(type, neutral) if b.chance(0.7) else value)
    else:
        other = b.operand(type) if opcode != "mul" else b.number(type, b.pick((3, 2, -2)))
        result = b.flagged(inverse, b.flagged(opcode, value, other), other)
    with b.over(result, value):
        return expression(b, type.with_scalar(I1) if b.chance(0.4) else type, 1)


@idiom("associative")
def associative(b: IdiomBuilder) -> Value:
    """Sums, products or bitwise operations, with repeated terms and scattered constants."""
    type = _any_number(b, 0.15)
    groups = (("add", "add", "sub", "mul"), ("mul", "mul", "add"), ("and", "or", "xor"), ("xor",))
    opcodes = ("fadd", "fsub", "fmul") if is_float(type) else b.pick(groups)
    terms = [b.operand(type) if b.chance(0.8) else term(b, type, 1) for _ in b.choices.repeat(3, 6)]
    terms.append(b.value(type))
    while len(terms) > 1:
        left, right = (terms.pop(b.choices.below(len(terms))) for _ in range(2))
        terms.append(b.flagged(b.pick(opcodes), left, right))
    return terms[0]


@idiom("narrowed")
def narrowed(b: IdiomBuilder) -> Value:
    """Narrow values are widened, combined and cut down again, as C does."""
    shape = b.pick(b.types.like_integers)
    narrow = shape.with_scalar(b.pick((I8, I16, I8, IntType(5))))
    wide = shape.with_scalar(b.pick((I32, I64)))
    result = b.writer.converted(b.value(narrow), wide)
    for _ in b.choices.repeat(1, 3):
        other = b.writer.converted(b.value(narrow), wide) if b.chance(0.6) else b.constant(wide)
        match b.choices.below(8):
            case 0:
                result = b.flagged(b.pick(SHIFTS), result, b.choices.below(9))
            case 1:
                result = b.flagged(b.pick(("udiv", "urem")), result, b.binary("or", other, 1))
            case 2:
                result = b.select(condition(b), result, other)
            case _:
                result = b.flagged(b.pick(ARITHMETIC), result, other)
    return b.writer.converted(result, narrow if b.chance(0.7) else shape.with_scalar(I16))


@idiom("bit-tests")
def bit_tests(b: IdiomBuilder) -> Value:
    """Whether any or all of some bits are set."""
    value, opcode = b.value(b.pick(b.types.like_integers)), b.pick(("and", "or"))
    bits = value.type.scalar.primitive_bits
    shifted = [b.flagged("lshr", value, b.choices.below(bits)) for _ in b.choices.repeat(2, 4)]
    return b.binary("and", reduce(lambda x, y: b.flagged(opcode, x, y), shifted), 1)


@idiom("dead-bits")
def dead_bits(b: IdiomBuilder) -> Value:
    """Bits are set or extended, pass through other operations, and are dropped."""
    type = b.pick(b.types.like_integers).with_scalar(b.pick((I32, I16, I64)))
    bits = type.scalar.primitive_bits
    kept = b.choices.between(1, 8)
    match b.choices.below(3):
        case 0:
            value = b.cast("sext", b.value(type.with_scalar(I8)), type)
        case 1:
            value = b.flagged(b.pick(("or", "xor")), b.value(type), b.choices.bits(bits) << kept)
        case _:
            value = b.flagged("shl", term(b, type, 1), b.choices.between(kept - 1, bits - 1))
    for _ in b.choices.repeat(1, 2):
        with b.over(value):
            is_plain = b.chance(0.75)
            value = (
                b.flagged(b.pick(ARITHMETIC), value, b.operand(type))
                if is_plain
                else term(b, type, 1)
            )
    match b.choices.below(3):
        case 0:
            return b.flagged("shl", value, bits - kept)
        case 1:
            return b.writer.converted(value, type.with_scalar(IntType(kept)))
    return b.binary("and", value, (1 << kept) - 1)


@idiom("whole-floats")
def whole_floats(b: IdiomBuilder) -> Value:
    """Floating-point arithmetic on integers, which may or may not be exact."""
    type: FloatType = b.pick((FLOAT, DOUBLE, DOUBLE))

    def whole() -> Value:
        return b.writer.converted(b.value(b.pick((I8, I16, I8, I32, I1, IntType(24)))), type)

    result = whole()
    for _ in b.choices.repeat(1, 3):
        other = whole() if b.chance(0.6) else b.number(type, b.pick(numbers.plain_floats(type)))
        result = b.flagged(b.pick(("fadd", "fsub", "fmul")), *b.choices.shuffled((result, other)))
        if b.chance(0.15):
            result = b.emit(UnaryOp("fneg", result))
    return (
        compared(b, result, whole())
        if b.chance(0.4)
        else b.writer.converted(result, b.integer_type())
    )


@idiom("div-rem")
def div_rem(b: IdiomBuilder) -> Value:
    """A quotient and a remainder of the same operands, perhaps on different paths."""
    type, sign = b.pick(b.types.like_integers), b.pick("su")
    x, y = b.value(type), b.parameter(type) if b.chance(0.8) else b.number(type, 3)
    first, second = b.choices.shuffled((f"{sign}div", f"{sign}rem"))

    def other() -> Value:
        if second.endswith("rem") and b.chance(0.25):
            return b.flagged("sub", x, b.flagged("mul", one, y))
        return b.flagged(second, x, y)

    if b.chance(0.25):
        early = b.merged(condition(b), lambda: b.flagged(first, x, y), x)
        return b.binary("xor", early, b.flagged(second, x, y))
    one = b.flagged(first, x, y)
    return b.binary("xor", one, other() if b.chance(0.4) else b.merged(condition(b), other, y))
