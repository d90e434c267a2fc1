"""Growing an expression at random.

A form takes a value, and gives one of the same type that depends on it. A condition gives an `i1`,
or one for each lane.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Final, TypeAlias, cast

from llconform.reference.ir.model import (
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    I32,
    X86_FP80,
    Cast,
    ExtractElement,
    ExtractValue,
    FloatType,
    InsertElement,
    IntType,
    ModelError,
    Poison,
    ShuffleVector,
    Type,
    UnaryOp,
    Value,
    VectorType,
)
from llconform.strategies.choices import Weighted
from llconform.strategies.peepholes import shapes
from llconform.strategies.peepholes.constants import is_number
from llconform.strategies.peepholes.operations import (
    ARITHMETIC,
    DIVISIONS,
    EXTREMES,
    FLOAT_ARITHMETIC,
    FLOAT_EXTREMES,
    FLOAT_UNARY,
    OVERFLOWING,
    REDUCTIONS,
    SATURATING,
    SHIFTS,
    class_test,
    lane,
    mask,
    overflowing,
    predicate,
    with_other_lanes,
)
from llconform.strategies.peepholes.templates import Expansion
from llconform.strategies.peepholes.writer import Writer

Form: TypeAlias = Callable[[Writer, Value], Value]


def _bits(x: Value) -> int:
    return x.type.scalar.primitive_bits


def _either_way(w: Writer, a: Value, b: Value) -> tuple[Value, Value]:
    return (b, a) if w.choices.chance(0.35) else (a, b)


def _this_or_another(w: Writer, x: Value) -> Value:
    return x if w.choices.chance(0.5) else w.operand(x.type)


def _arithmetic(w: Writer, x: Value) -> Value:
    is_float = isinstance(x.type.scalar, FloatType)
    opcode = w.choices.pick(FLOAT_ARITHMETIC if is_float else ARITHMETIC)
    return w.binary(opcode, *_either_way(w, x, w.operand(x.type)))


def _shift(w: Writer, x: Value) -> Value:
    opcode, bits = w.choices.pick(SHIFTS), _bits(x)
    if w.choices.chance(0.6):
        return w.binary(opcode, x, w.choices.pick((1, bits - 1, w.constants.integer(bits))) % bits)
    if w.choices.chance(0.5):
        return w.binary(opcode, x, w.value(x.type, x))
    is_mask = w.choices.chance(0.67)
    return w.binary(
        opcode, w.number(x, w.choices.pick((1, -1))) if is_mask else w.operand(x.type), x
    )


def _division(w: Writer, x: Value) -> Value:
    return w.binary(w.choices.pick(DIVISIONS), *_either_way(w, x, w.operand(x.type, x)))


def _negation(w: Writer, x: Value) -> Value:
    if isinstance(x.type.scalar, IntType):
        return w.binary("sub", w.number(x, 0), x)
    if w.choices.chance(0.25):
        return w.binary("fsub", w.number(x, w.choices.below(2) << (_bits(x) - 1)), x)
    return w.flagged(UnaryOp("fneg", x))


def _of_two(*names: str) -> Form:
    return lambda w, x: w.intrinsic(w.choices.pick(names), *_either_way(w, x, w.operand(x.type, x)))


def _of_one(*names: str) -> Form:
    return lambda w, x: w.intrinsic(w.choices.pick(names), x)


def _with_poison_flag(w: Writer, x: Value) -> Value:
    return w.intrinsic(w.choices.pick(("abs", "abs", "ctlz", "cttz")), x, w.boolean())


def _of_three(*names: str) -> Form:
    def form(w: Writer, x: Value) -> Value:
        second = x if w.choices.chance(0.4) else w.operand(x.type)
        return w.intrinsic(w.choices.pick(names), *_either_way(w, x, second), w.operand(x.type))

    return form


def _checked(w: Writer, x: Value) -> Value:
    pair = overflowing(w, w.choices.pick(OVERFLOWING), x, w.operand(x.type))
    result = w.add(ExtractValue(pair, [0]))
    if w.choices.chance(0.4):
        return result
    return w.select(w.add(ExtractValue(pair, [1])), w.operand(x.type), result)


def _three_way(w: Writer, x: Value) -> Value:
    y, sign = w.operand(x.type, x), w.choices.pick("su")
    if _bits(x) > 1 and w.choices.chance(0.6):
        return w.intrinsic(f"{sign}cmp", x, y)
    inner = w.converted(w.compare(w.choices.pick(("ne", f"{sign}gt")), x, y), x.type.scalar)
    return w.select(w.compare(f"{sign}lt", x, y), w.number(x, -1), inner)


def _selection(w: Writer, x: Value) -> Value:
    test = condition(w, x if w.choices.chance(0.6) else w.value(x.type))
    return w.select(test, *_either_way(w, x, w.operand(x.type, x)))


def guarded(w: Writer, x: Value) -> Value:
    """The condition may be all that keeps an arm from being poison."""
    test = condition(w, x)
    other = simple(w, x) if w.choices.chance(0.35) else _this_or_another(w, x)
    return w.select(test, *_either_way(w, other, simple(w, x)))


def clamp(w: Writer, x: Value) -> Value:
    """A bound or two, or nearly. The second may test the value or the first's result."""
    result, is_float = x, isinstance(x.type.scalar, FloatType)
    for _ in w.choices.repeat(1, 2):
        bound = w.constants.of(x.type) if w.choices.chance(0.7) else w.value(x.type, x)
        if w.choices.chance(0.2):
            name = w.choices.pick(FLOAT_EXTREMES[:4] if is_float else EXTREMES)
            result = w.intrinsic(name, result, bound)
            continue
        order = w.choices.pick("uo" if is_float else "su")
        order += w.choices.pick(("lt", "gt", "lt", "gt", "le", "ge"))
        relation = predicate(w, x) if w.choices.chance(0.15) else order
        test = w.compare(relation, w.choices.pick((x, result)), bound)
        result = w.select(test, *_either_way(w, bound, result))
    return result


def _absolute(w: Writer, x: Value) -> Value:
    test = w.compare(predicate(w, x), x, 0)
    return w.select(test, *_either_way(w, x, _negation(w, x)))


def _twins(w: Writer, x: Value) -> Value:
    """Two operations with the same opcode and an operand in common, and one that joins them."""
    is_float = isinstance(x.type.scalar, FloatType)
    opcodes = FLOAT_ARITHMETIC if is_float else (*ARITHMETIC, *SHIFTS, "udiv", "srem")
    opcode, y = w.choices.pick(opcodes), w.operand(x.type, x)
    others = (y, x)
    if w.choices.chance(0.67):
        others = (x, w.operand(x.type, y)) if w.choices.chance(0.5) else (w.value(x.type, x), y)
    a, b = w.binary(opcode, x, y), w.binary(opcode, *others)
    match w.choices.below(5):
        case 0:
            return w.select(w.compare(predicate(w, x), x, y), a, b)
        case 1:
            return w.converted(w.compare(predicate(w, x), a, b), x.type.scalar)
        case 2:
            return w.intrinsic(w.choices.pick(FLOAT_EXTREMES if is_float else EXTREMES), a, b)
    return w.binary(w.choices.pick(opcodes), a, b)


def _other_scalar(w: Writer, x: Value) -> Type:
    bits = _bits(x)
    if isinstance(x.type.scalar, FloatType):
        return w.choices.pick((HALF, FLOAT, DOUBLE, IntType(bits), IntType(bits), IntType(8)))
    if w.choices.chance(0.1):
        return {32: FLOAT, 64: DOUBLE}.get(bits, HALF)
    return IntType(min(64, w.choices.pick((2 * bits, 2 * bits, bits // 2, bits + 1, 1, 32))) or 8)


def _at_another_type(w: Writer, x: Value) -> Value:
    scalar = _other_scalar(w, x)
    is_alike = scalar.primitive_bits == _bits(x) and scalar is not x.type.scalar
    is_bitcast = is_alike and x.type.scalar is not X86_FP80 and w.choices.chance(0.6)
    convert = partial(w.cast, "bitcast") if is_bitcast else w.converted
    inner = convert(x, scalar)
    if w.choices.chance(0.4):
        opcodes = FLOAT_ARITHMETIC if isinstance(scalar, FloatType) else (*ARITHMETIC, *SHIFTS)
        inner = w.binary(w.choices.pick(opcodes), inner, convert(w.value(x.type), scalar))
    if w.choices.chance(0.6):
        inner = simple(w, inner)
    return convert(inner, x.type.scalar)


def _with_condition(w: Writer, x: Value) -> Value:
    extended = w.converted(condition(w, x), x.type.scalar)
    if w.choices.chance(0.3):
        return extended
    return w.binary(w.choices.pick(ARITHMETIC), *_either_way(w, w.value(x.type), extended))


def _with_itself(w: Writer, x: Value) -> Value:
    """As in `x & (x - 1)` and `x ^ (x >> 7)`."""
    opcodes = FLOAT_ARITHMETIC if isinstance(x.type.scalar, FloatType) else ARITHMETIC
    return w.binary(w.choices.pick(opcodes), *_either_way(w, simple(w, x), x))


def _scaled(w: Writer, x: Value) -> Value:
    return w.intrinsic("ldexp", x, w.operand(x.type.with_scalar(I32)))


def _frozen(w: Writer, x: Value) -> Value:
    return w.add(UnaryOp("freeze", x))


def _lane_count(x: Value) -> int:
    return cast(VectorType, x.type).count


def _shuffled(w: Writer, x: Value, length: int = 0) -> Value:
    other = Poison(x.type) if w.choices.chance(0.4) else w.operand(x.type)
    return w.add(ShuffleVector(x, other, mask(w, _lane_count(x), length or _lane_count(x))))


def _at_another_length(w: Writer, x: Value) -> Value:
    count = _lane_count(x)
    inner = _shuffled(w, x, w.choices.pick((min(2 * count, 16), max(1, count // 2), count + 1)))
    return _shuffled(w, simple(w, inner) if w.choices.chance(0.7) else inner, count)


def _shuffled_operands(w: Writer, x: Value) -> Value:
    opcodes = FLOAT_ARITHMETIC if isinstance(x.type.scalar, FloatType) else ARITHMETIC + DIVISIONS
    opcode, lanes = w.choices.pick(opcodes), mask(w, _lane_count(x), _lane_count(x))
    a: Value
    b: Value
    if w.choices.chance(0.5):
        a, b = w.add(ShuffleVector(x, Poison(x.type), lanes)), w.operand(x.type)
        is_constant = not b.has_use_list
        return w.binary(
            opcode, a, b if is_constant else w.add(ShuffleVector(b, Poison(x.type), lanes))
        )
    second = w.choices.pick((opcode, opcode, w.choices.pick(opcodes)))
    a, b = (
        w.binary(opcode, x, w.operand(x.type)),
        w.binary(second, w.value(x.type), w.operand(x.type)),
    )
    return w.add(ShuffleVector(a, b, lanes))


def _through_a_lane(w: Writer, x: Value) -> Value:
    is_integer = isinstance(x.type.scalar, IntType)
    if is_integer and w.choices.chance(0.25):
        element: Value = w.intrinsic(w.choices.pick(REDUCTIONS), x, result=x.type.scalar)
    else:
        element = w.add(ExtractElement(x, lane(w, _lane_count(x))))
    if w.choices.chance(0.4):
        other = w.add(ExtractElement(w.value(x.type), lane(w, _lane_count(x))))
        element = w.binary(
            w.choices.pick(ARITHMETIC if is_integer else FLOAT_ARITHMETIC), element, other
        )
    elif w.choices.chance(0.6):
        element = simple(w, element)
    into = Poison(x.type) if w.choices.chance(0.33) else _this_or_another(w, x)
    return w.add(InsertElement(into, element, lane(w, _lane_count(x))))


def _with_a_scalar(w: Writer, x: Value) -> Value:
    if w.choices.chance(0.3):
        return w.select(condition(w, w.value(x.type.scalar)), x, w.operand(x.type, x))
    base = w.choices.pick((x, Poison(x.type), w.constants.of(x.type)))
    vector: Value = w.add(InsertElement(base, w.value(x.type.scalar), lane(w, _lane_count(x))))
    return vector if base is x else _arithmetic(w, _shuffled(w, vector))


def _with_other_lanes(w: Writer, x: Value) -> Value:
    return w.add(Cast("bitcast", grown(w, with_other_lanes(w, x), depth=1), x.type))


def _shaped(integers: Sequence[str], floats: Sequence[str], w: Writer, x: Value) -> Value:
    templates = floats if isinstance(x.type.scalar, FloatType) else integers
    return Expansion(w, x).value(w.choices.pick(templates))


def _familiar(w: Writer, x: Value) -> Value:
    return w.converted(_shaped(shapes.INTEGERS, shapes.FLOATS, w, x), x.type)


_familiar_test: Final = partial(_shaped, shapes.INTEGER_TESTS, shapes.FLOAT_TESTS)
_SIMPLE_INTEGER: Final[list[tuple[int, Form]]] = [
    (24, _arithmetic),
    (10, _shift),
    (3, _division),
    (4, _negation),
    (4, lambda w, x: w.binary("xor", x, -1)),
    (2, lambda w, x: w.binary("add", x, w.choices.pick((-1, 1)))),
    (4, _of_two(*EXTREMES)),
    (2, _of_two(*SATURATING)),
    (3, _with_poison_flag),
    (2, _of_one("ctpop", "ctpop", "bitreverse")),
    (1, lambda w, x: w.intrinsic("ctpop" if _bits(x) % 16 else "bswap", x)),
    (2, _of_three("fshl", "fshr")),
    (1, _frozen),
]
_SIMPLE_FLOAT: Final[list[tuple[int, Form]]] = [
    (20, _arithmetic),
    (8, _negation),
    (6, _of_one("fabs")),
    (3, _of_one(*FLOAT_UNARY)),
    (5, _of_two(*FLOAT_EXTREMES)),
    (4, _of_two("copysign")),
    (1, _of_three("fma", "fmuladd")),
    (1, _scaled),
    (1, _frozen),
]
_COMPOUND: Final[list[tuple[int, Form]]] = [
    (7, _selection),
    (9, guarded),
    (4, clamp),
    (2, _absolute),
    (6, _twins),
    (8, _at_another_type),
    (4, _with_itself),
    (12, _familiar),
]
_OF_INTEGERS: Final[list[tuple[int, Form]]] = [
    (5, _with_condition),
    (2, _checked),
    (2, _three_way),
]
_OF_VECTORS: Final[Weighted[Form]] = Weighted(
    [
        (6, _shuffled),
        (3, _at_another_length),
        (4, _shuffled_operands),
        (5, _through_a_lane),
        (3, _with_a_scalar),
        (3, _with_other_lanes),
    ]
)
#: By whether they are for floats, and whether they may be compound.
_TABLES: Final = {
    (False, False): Weighted(_SIMPLE_INTEGER),
    (False, True): Weighted(_SIMPLE_INTEGER + _COMPOUND + _OF_INTEGERS),
    (True, False): Weighted(_SIMPLE_FLOAT),
    (True, True): Weighted(_SIMPLE_FLOAT + _COMPOUND),
}


def simple(w: Writer, x: Value) -> Value:
    """One operation on a number."""
    return grown(w, x, depth=0)


def grown(w: Writer, x: Value, depth: int = 2) -> Value:
    """Any form for its type. Only from a `depth` of 2 does it cross lanes."""
    type = x.type
    if not is_number(type):
        return _frozen(w, x)
    if depth > 1 and isinstance(type, VectorType) and not type.scalable and w.choices.chance(0.5):
        table = _OF_VECTORS
    elif depth and type.scalar is I1 and w.choices.chance(0.7):
        return joined(w, *_either_way(w, x, w.value(type, x)))
    else:
        table = _TABLES[isinstance(type.scalar, FloatType), depth > 0]
    try:
        return w.choices.weighted(table)(w, x)
    except ModelError:  # The version lacks an intrinsic, or the type is too narrow.
        return _arithmetic(w, x)


def joined(w: Writer, a: Value, b: Value) -> Value:
    """Either junction, as an instruction or as the `select` that stops the second's poison."""
    match w.choices.below(7):
        case 0 | 1:
            return w.select(a, b, w.number(a, 0))
        case 2 | 3:
            return w.select(a, w.number(a, 1), b)
    return w.binary(w.choices.pick(("and", "or", "and", "or", "xor")), a, b)


def _comparison(w: Writer, x: Value) -> Value:
    return w.compare(predicate(w, x), x, w.operand(x.type, x))


def _sign_test(w: Writer, x: Value) -> Value:
    x = w.cast("bitcast", x, IntType(_bits(x))) if isinstance(x.type.scalar, FloatType) else x
    return w.compare("slt", x, 0) if w.choices.chance(0.5) else w.compare("sgt", x, -1)


def _bit_test(w: Writer, x: Value) -> Value:
    bits = w.operand(x.type, x)
    expected = 0 if w.choices.chance(0.5) else _this_or_another(w, bits)
    return w.compare(w.choices.pick(("eq", "ne")), w.binary("and", x, bits), expected)


def _two_tests(w: Writer, x: Value) -> Value:
    other = x if w.choices.chance(0.7) else w.value(x.type, x)
    return joined(w, condition(w, x, may_join=False), condition(w, other, may_join=False))


_ANY_CONDITION: Final[list[tuple[int, Form]]] = [
    (10, _comparison),
    (5, lambda w, x: w.compare(predicate(w, x), x, 0)),
    (2, _sign_test),
    (5, lambda w, x: _comparison(w, simple(w, x))),
    (2, lambda w, x: w.compare(predicate(w, x), simple(w, x), x)),
]
_INTEGER_CONDITIONS: Final[Weighted[Form]] = Weighted(
    [
        *_ANY_CONDITION,
        (4, _bit_test),
        (3, lambda w, x: w.compare(w.choices.pick(("eq", "ne")), x, 0)),
        (
            2,
            lambda w, x: w.compare("ult", w.binary("add", x, w.operand(x.type)), w.operand(x.type)),
        ),
        (2, lambda w, x: w.converted(x, I1)),
        (
            1,
            lambda w, x: w.add(
                ExtractValue(overflowing(w, w.choices.pick(OVERFLOWING), x, w.operand(x.type)), [1])
            ),
        ),
    ]
)
_FLOAT_CONDITIONS: Final[Weighted[Form]] = Weighted([*_ANY_CONDITION, (2, class_test)])


def condition(w: Writer, x: Value, *, may_join: bool = True) -> Value:
    """A test of a number or a pointer."""
    if not is_number(x.type):
        other = w.constants.of(x.type) if w.choices.chance(0.4) else w.value(x.type, x)
        return w.compare(predicate(w, x), x, other)
    if x.type.scalar is I1 and w.choices.chance(0.7):
        return x
    if may_join and w.choices.chance(0.2):
        return _two_tests(w, x)
    table = _FLOAT_CONDITIONS if isinstance(x.type.scalar, FloatType) else _INTEGER_CONDITIONS
    try:
        is_familiar = may_join and w.choices.chance(0.12)
        return (_familiar_test if is_familiar else w.choices.weighted(table))(w, x)
    except ModelError:
        return _comparison(w, x)


def chain(w: Writer, x: Value, most: int) -> Value:
    """Up to so many forms, each of the one before."""
    for _ in w.choices.repeat(1, most):
        x = grown(w, x)
    return x


def familiar(w: Writer, x: Value) -> Value:
    """One of the `shapes`, of any type."""
    if isinstance(x.type, VectorType) and w.choices.chance(0.6):
        return Expansion(w, x).vector_value(w.choices.pick(shapes.VECTORS))
    return _familiar_test(w, x) if w.choices.chance(0.35) else _familiar(w, x)


def peephole(w: Writer, x: Value) -> Value:
    """A whole expression that depends on a number. It may be of any type."""
    if w.choices.chance(0.5):
        with suppress(ModelError):
            result = familiar(w, simple(w, x) if w.choices.chance(0.1) else x)
            return grown(w, result) if w.choices.chance(0.15) else result
    if w.choices.chance(0.25):
        return condition(w, chain(w, x, 2) if w.choices.chance(0.6) else x)
    return chain(w, x, 3)
