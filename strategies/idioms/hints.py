"""Idioms that tell the optimiser something, and calls of the C library."""

from typing import Final

from llconform.reference.ir.model import (
    DOUBLE,
    FLOAT,
    I1,
    I8,
    I32,
    I64,
    ArrayType,
    Call,
    ConstantFloat,
    FunctionType,
    GlobalVariable,
    IntType,
    Linkage,
    OperandBundle,
    Type,
    Value,
    string,
)
from llconform.strategies.idioms.builder import IdiomBuilder
from llconform.strategies.idioms.expressions import condition, expression, term, test_of
from llconform.strategies.idioms.table import idiom
from llconform.strategies.programs import memory
from llconform.strategies.programs.annotations import annotate_argument

_MAY_SET_ERRNO: Final = ("sqrt", "log", "exp", "acos", "cosh", "log2", "exp2", "asin", "sin")
_EXACT_MATHS: Final = {
    "fabs": 1,
    "floor": 1,
    "sqrt": 1,
    "round": 1,
    "ceil": 1,
    "trunc": 1,
    "rint": 1,
    "fmin": 2,
    "fmax": 2,
    "copysign": 2,
    "fmod": 2,
}
#: The result and the parameters: a string, a buffer to write, a size, an `int` or a character.
_STRING_FUNCTIONS: Final = {
    "strlen": "n s",
    "strnlen": "n sn",
    "strcmp": "i ss",
    "strncmp": "i ssn",
    "memcmp": "i ssn",
    "bcmp": "i ssn",
    "strchr": "s sc",
    "strrchr": "s sc",
    "memchr": "s scn",
    "memrchr": "s scn",
    "strstr": "s ss",
    "strpbrk": "s ss",
    "strspn": "n ss",
    "strcspn": "n ss",
    "strcpy": "s bs",
    "stpcpy": "s bs",
    "strncpy": "s bsn",
    "stpncpy": "s bsn",
    "memcpy": "s bsn",
    "memmove": "s bsn",
    "memset": "s bcn",
    "mempcpy": "s bsn",
    "abs": "i i",
    "ffs": "i i",
    "isdigit": "i c",
    "toascii": "i i",
}
_STRING_BYTES: Final = 6


def _library_call(b: IdiomBuilder, name: str, result: Type, *arguments: Value) -> Call:
    return b.call(
        b.declared(name, FunctionType(result, [each.type for each in arguments])), *arguments
    )


@idiom("expectation")
def expectation(b: IdiomBuilder) -> Value:
    value = term(b, type := b.pick((I1, I64, b.integer_type())), 1)
    arguments = [value, b.number(type, b.choices.below(2))]
    if b.chance(0.3):
        likely = b.intrinsic(
            "expect.with.probability", type, [*arguments, ConstantFloat.from_float(DOUBLE, 0.75)]
        )
    else:
        likely = b.intrinsic("expect", type, arguments)
    b.branch(test_of(b, likely), b.effect)
    return likely


@idiom("object-size")
def object_size(b: IdiomBuilder) -> Value:
    """The room that is left in one of two objects, and whether a value is a constant."""
    ends = []
    for _ in range(2):
        count = b.choices.between(1, 12)
        slot = b.viewed(memory.stack_slot(b, ArrayType(I8, count), "object"), I8)
        ends.append(b.at(slot, b.choices.between(0, count)).pointer)
    match b.choices.below(3):
        case 0:
            pointer = ends[0]
        case 1:
            pointer = b.select(condition(b), *ends)
        case _:
            pointer = b.merged(condition(b), lambda: ends[0], ends[1])
    options = [b.number(I1, b.chance(chance)) for chance in (0.5, 0.5, 0.2)]
    size = b.intrinsic(
        "objectsize", type := b.pick((I64, I32)), [pointer, *options], type, pointer.type
    )
    if b.chance(0.3):
        b.branch(b.intrinsic("is.constant", I1, [b.operand(I32)]), b.effect)
    return size


@idiom("assumption")
def assumption(b: IdiomBuilder) -> Value:
    """Code before and after something is assumed of its values, or of none that it uses."""
    value = term(b, type := b.pick(b.types.scalars), 1)
    if b.chance(0.3):
        place = b.array(I32, 2)
        tag, sizes = b.pick((("nonnull", ()), ("dereferenceable", (8,)), ("align", (place.align,))))
        inputs = [place.pointer, *(b.number(I64, each) for each in sizes)]
        b.assume(bundles=[OperandBundle(tag, inputs)])
    if b.chance(0.3):
        with b.over(value):
            b.effect(expression(b, type, 1))
    subject = value if b.chance(0.5) else b.parameter(type)

    def assume() -> None:
        b.assume(test_of(b, subject))

    b.branch(condition(b), assume) if b.chance(0.4) else assume()
    with b.over(value):
        return expression(b, b.pick((type, I1)), 2)


@idiom("unused-maths")
def unused_maths(b: IdiomBuilder) -> Value:
    """A call that is kept only because it may set `errno`."""
    type = b.pick((DOUBLE, FLOAT))
    value = term(b, type, 1)
    call = _library_call(b, b.pick(_MAY_SET_ERRNO) + "f" * (type is FLOAT), type, value)
    if b.chance(0.97):  # As Clang writes it. Without, nearly every case meets one known bug.
        annotate_argument(call, 0, {"noundef": None}, b.version)
    return value


def _string(b: IdiomBuilder) -> Value:
    """It ends within `_STRING_BYTES`, all of which can be read."""
    letters = bytes(b.choices.several(b"aab\xe9", 0, _STRING_BYTES - 1))
    place = memory.new_global(
        b, "text", string(letters.ljust(_STRING_BYTES + 1, b"\0")), Linkage.INTERNAL
    )
    first = b.viewed(place, I8)
    assert isinstance(place.pointer, GlobalVariable)
    if b.chance(0.3):
        memory.store(b, first, b.value(I8))
    else:
        place.pointer.is_constant = True
    return b.at(first, b.below(I64, 2) if b.chance(0.2) else 0).pointer


@idiom("library")
def library(b: IdiomBuilder) -> Value:
    """Calls of the C library that passes fold or rewrite."""
    size = IntType(b.layout.index_bits(0))
    if b.chance(0.25) or b.options.address_spaces[0] or size.bits < 32:
        name, type = b.pick([*_EXACT_MATHS]), b.pick((DOUBLE, FLOAT))
        operands = [term(b, type, 1), b.operand(type)][: _EXACT_MATHS[name]]
        return _library_call(b, name + "f" * (type is FLOAT), type, *operands)
    name = b.pick([*_STRING_FUNCTIONS])
    result, parameters = _STRING_FUNCTIONS[name].split()
    makers = {
        "s": lambda: _string(b),
        "b": lambda: b.array(I8, _STRING_BYTES + 1, align=1).pointer,
        "n": lambda: (
            b.below(size, 4) if b.chance(0.3) else b.number(size, b.choices.below(_STRING_BYTES))
        ),
        "i": lambda: b.operand(I32),
        "c": lambda: (
            b.number(I32, b.pick(b"\0ab\xe9"))
            if b.chance(0.6)
            else b.cast("zext", b.value(I8), I32)
        ),
    }
    arguments = [makers[each]() for each in parameters]
    value = _library_call(
        b, name, {"n": size, "i": I32, "s": arguments[0].type}[result], *arguments
    )
    if result == "s":
        return b.icmp("eq", value, arguments[0])
    if name.endswith("cmp") or name == "isdigit":  # No more than this is specified.
        return b.icmp(
            "eq" if name in ("bcmp", "isdigit") else b.pick(("eq", "slt", "sgt")), value, 0
        )
    return value
