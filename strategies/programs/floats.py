"""Operations on floats, and on vectors of them."""

from fractions import Fraction
from typing import cast

from llconform.reference.ir.execution import reals
from llconform.reference.ir.model import (
    DOUBLE,
    FLOAT,
    I1,
    I32,
    X86_FP80,
    Cast,
    Compare,
    FloatType,
    IntType,
    UnaryOp,
    Value,
)
from llconform.reference.ir.model.attribute_table import FLOAT_CLASSES
from llconform.reference.ir.model.opcodes import FLOAT_PREDICATES
from llconform.strategies.programs.builder import ProgramBuilder
from llconform.strategies.programs.statements import operation


@operation("fadd fsub fmul fdiv", 16, "float")
@operation("frem", 4, "float")
def arithmetic(b: ProgramBuilder, opcode: str) -> Value:
    type = b.pick(b.types.like_floats)
    return b.binary(opcode, b.value(type), b.operand(type), b.flags(opcode))


@operation("fneg", 6, "float")
def negation(b: ProgramBuilder, opcode: str) -> Value:
    return b.emit(UnaryOp(opcode, b.value(b.pick(b.types.like_floats)), flags=b.flags(opcode)))


@operation("fcmp", 16, "float")
def comparison(b: ProgramBuilder, opcode: str) -> Value:
    type, predicate = b.pick(b.types.like_floats), b.pick(FLOAT_PREDICATES)
    return b.emit(Compare(opcode, predicate, b.value(type), b.operand(type), flags=b.flags(opcode)))


@operation("fptrunc fpext", 5, "float")
def change_format(b: ProgramBuilder, opcode: str) -> Value:
    type = b.pick(b.types.like_floats)
    others = [
        each for each in (*b.types.floats, FLOAT, DOUBLE) if each.bits != type.scalar.primitive_bits
    ]
    pair = (type, type.with_scalar(b.pick(others)))
    narrow, wide = sorted(pair, key=lambda each: each.primitive_bits)
    source, result = (wide, narrow) if opcode == "fptrunc" else (narrow, wide)
    return b.emit(Cast(opcode, b.value(source), result, flags=b.flags(opcode)))


@operation("sitofp uitofp", 6, "float")
def from_integer(b: ProgramBuilder, opcode: str) -> Value:
    type = b.pick(b.types.like_floats)
    source = b.value(type.with_scalar(b.pick(b.types.integers)))
    return b.emit(Cast(opcode, source, type, flags=b.flags(opcode)))


@operation("fptosi fptoui", 6, "float")
def to_integer(b: ProgramBuilder, opcode: str) -> Value:
    value, integer = b.value(b.pick(b.types.like_floats)), b.pick(b.types.integers)
    if b.guards:
        format = cast(FloatType, value.type.scalar)
        limit = Fraction(1 << (integer.bits - 1))
        for predicate, bound in (("olt", limit), ("ogt", -limit if opcode == "fptosi" else -1.0)):
            bits = reals.rounded(format, Fraction(bound))
            fits = b.emit(Compare("fcmp", predicate, value, b.number(value.type, bits)))
            value = b.select(fits, value, b.number(value.type, 0))
    return b.cast(opcode, value, value.type.with_scalar(integer))


@operation("fptosi.sat fptoui.sat", 3, "float intrinsic")
def saturating_conversion(b: ProgramBuilder, name: str) -> Value:
    type = b.pick(b.types.like_floats)
    result = type.with_scalar(b.pick(b.types.integers))
    return b.intrinsic(name, result, [b.value(type)], result, type)


@operation("bitcast-float", 5, "float")
def reinterpretation(b: ProgramBuilder, _: str) -> Value:
    type = b.pick(b.types.like_floats)
    integers = type.with_scalar(IntType(type.scalar.primitive_bits))
    # Most strings of 80 bits are no `x86_fp80`.
    if type.scalar is not X86_FP80 and b.chance(0.3):
        number = b.cast("bitcast", b.value(integers), type)
        return b.without_nan(number) if b.guards else number
    value = b.value(type)
    return b.cast("bitcast", b.without_nan(value) if b.guards else value, integers)


@operation("fabs sqrt floor ceil trunc.float round roundeven rint nearbyint", 2, "float intrinsic")
def unary_intrinsic(b: ProgramBuilder, name: str) -> Value:
    type = b.pick(b.types.like_floats)
    return b.intrinsic(name.removesuffix(".float"), type, [b.value(type)])


@operation("copysign minnum maxnum minimum maximum", 2, "float intrinsic")
@operation("minimumnum maximumnum", 1, "float intrinsic", since=20)
def binary_intrinsic(b: ProgramBuilder, name: str) -> Value:
    type = b.pick(b.types.like_floats)
    first, second = b.value(type), b.operand(type)
    if name == "copysign" and b.guards:
        second = b.without_nan(second)
    return b.intrinsic(name, type, [first, second])


@operation("fma", 3, "float intrinsic")
def fused_multiply_add(b: ProgramBuilder, name: str) -> Value:
    type = b.pick(b.types.like_floats)
    return b.intrinsic(name, type, [b.value(type), b.operand(type), b.operand(type)])


@operation("ldexp", 1, "float intrinsic", since=17)
def scaling(b: ProgramBuilder, name: str) -> Value:
    type = b.pick(b.types.floats)
    return b.intrinsic(name, type, [b.value(type), b.operand(I32)], type, I32)


@operation("is.fpclass", 2, "float intrinsic", since=15)
def classification(b: ProgramBuilder, name: str) -> Value:
    type, classes = b.pick(b.types.like_floats), b.choices.between(1, FLOAT_CLASSES["all"])
    return b.intrinsic(name, type.with_scalar(I1), [b.value(type), b.number(I32, classes)])
