"""Idioms of branches, and of the values that they merge."""

from collections.abc import Callable
from functools import partial
from typing import cast

from llconform.reference.ir.model import (
    I1,
    I8,
    I32,
    I64,
    BinaryOp,
    ConstantInt,
    Instruction,
    Poison,
    Switch,
    Type,
    UnaryOp,
    Undef,
    Value,
    null_value,
)
from llconform.strategies.idioms.builder import Arm, IdiomBuilder
from llconform.strategies.idioms.expressions import compared, condition, expression, term, test_of
from llconform.strategies.idioms.table import idiom
from llconform.strategies.peepholes.expressions import joined
from llconform.strategies.peepholes.operations import (
    ARITHMETIC,
    DIVISIONS,
    EXTREMES,
    SHIFTS,
)
from llconform.strategies.programs import memory
from llconform.strategies.programs.annotations import Facts, annotate_result, guessed_facts


def _decided(b: IdiomBuilder, test: Value, value: Value) -> Value:
    """A branch that mostly stays one, unless its condition is known."""

    def arm() -> Value:
        if b.chance(0.8):
            b.effect()
        with b.over(value):
            return term(b, value.type, 1)

    return b.merged(test, arm, b.operand(value.type) if b.chance(0.6) else arm)


def _relying_on_range(b: IdiomBuilder, value: Value, bound: int) -> Value:
    """What is simpler if the value is known not to be negative, or to be below `bound`."""
    type = value.type
    near = b.number(type, bound + b.pick((0, 0, -1, 1)))
    match b.choices.below(10):
        case 0 | 1:
            return b.binary("and", value, (1 << (bound - 1).bit_length()) - 1)
        case 2:
            return b.binary(b.pick(DIVISIONS), value, b.number(type, max(1, bound % 128)))
        case 3:
            return b.writer.converted(b.writer.converted(value, b.pick((I64, I8))), type)
        case 4:
            return b.binary(b.pick((*ARITHMETIC, *SHIFTS)), value, b.pick((1, 2, 3)))
        case 5:
            return b.writer.intrinsic(b.pick((*EXTREMES, "uadd.sat", "ssub.sat")), value, near)
        case 6:
            return b.writer.intrinsic("abs", value, b.number(I1, b.chance(0.5)))
        case 7:
            return b.select(compared(b, value, near), b.operand(type), value)
    return b.writer.converted(compared(b, value, near), type)


@idiom("conditions")
def conditions(b: IdiomBuilder) -> Value:
    """A branch or `select` on a condition that is frozen, joined or the overflow of a sum."""
    value = term(b, b.integer_type(), 1)
    with b.over(value):
        test = test_of(b, value) if b.chance(0.6) else expression(b, I1, 2)
    if b.chance(0.25):
        test = joined(b.writer, test, condition(b))
    if b.uses("poison", 0.5):
        test = b.emit(UnaryOp("freeze", test))
    if b.chance(0.3):  # The condition is then used in another block than its own.
        b.branch(condition(b), b.effect)
    if b.chance(0.2):
        return b.select(test, expression(b, value.type, 1), b.operand(value.type))
    return _decided(b, test, value)


@idiom("correlated")
def correlated(b: IdiomBuilder) -> Value:
    """Facts from branches and assumptions, and code that they decide."""
    type = b.pick((b.integer_type(), I32, I8))
    x, y, bound = b.value(type), b.value(type), b.choices.between(2, 100)
    b.writer.constants.note(bound)

    def shifted(value: Value) -> Value:
        if b.chance(0.65):
            return value
        return b.binary(
            b.pick(("add", "add", "sub", "shl", "mul")),
            value,
            b.pick((1, 2, 3)),
            b.flags("add", 0.6),
        )

    def within(depth: int, other: Value, sign: str) -> Value:
        predicate = b.pick((sign + "lt", sign + "lt", sign + "le", sign + "gt", sign + "ge", "eq"))
        test = compared(b, shifted(x), shifted(other), predicate)
        if not depth:
            b.effect(_relying_on_range(b, x, bound))
            return b.writer.converted(test, type)
        inner = partial(within, depth - 1, other if b.chance(0.75) else b.pick(limits), sign)
        if b.chance(0.15):
            b.assume(test)
            return inner()
        if b.chance(0.2):
            test = joined(b.writer, *b.choices.shuffled((test, condition(b))))
        return b.merged(test, inner, inner if b.chance(0.3) else b.operand(type))

    limits = (y, b.number(type, bound), b.number(type, bound))
    return within(b.pick((1, 1, 2)), b.pick(limits), b.pick("us"))


@idiom("merged-values")
def merged_values(b: IdiomBuilder) -> Value:
    """A phi of values with known ranges, or of none at all, and code that relies on the range."""
    type, width = b.pick((I32, I64, b.integer_type())), b.pick((8, 8, 1, 4))
    width = min(width, type.bits - 1)

    def ranged() -> Value:
        if width == 8 or b.chance(0.2):
            return b.cast("zext", b.value(I8 if width == 8 else I1), type)
        return b.binary("and", b.value(type), (1 << width) - 1)

    blank = b.pick((Undef, Undef, Poison))(type)
    other = blank if b.uses("poison", 0.4) else b.number(type, b.choices.bits(width))
    if b.chance(0.25):
        value = b.select(condition(b), *b.choices.shuffled((ranged(), other)))
    else:
        value = b.merged(condition(b), ranged, other if b.chance(0.7) else ranged)
    if b.chance(0.4):
        b.branch(condition(b), b.effect)
    if b.chance(0.5):
        value = b.binary(b.pick(ARITHMETIC), value, ranged())
    return _relying_on_range(b, value, 1 << width)


@idiom("threadable")
def threadable(b: IdiomBuilder) -> Value:
    """A branch whose way is known on some of the edges into its block."""
    type, first = b.pick((I1, b.integer_type(), b.integer_type())), condition(b)

    def arm() -> Value:
        b.effect()
        if b.chance(0.2):
            return b.select(condition(b), b.constant(type), b.operand(type))
        return b.constant(type) if b.chance(0.75) else term(b, type, 1)

    merged = b.merged(first, arm, arm if b.chance(0.5) else b.operand(type))
    with b.over(merged):
        carried = term(b, b.integer_type(), 1)
    if type is not I1 and b.uses("switch", 0.25):
        return _switch(b, merged, carried.type, lambda: b.effect)
    test = b.pick((first, merged)) if type is I1 else compared(b, merged, b.constant(type))
    if b.chance(0.3):
        test = (
            joined(b.writer, test, condition(b))
            if b.chance(0.7)
            else b.emit(UnaryOp("freeze", test))
        )
    return _decided(b, test, carried)


def _switch(b: IdiomBuilder, selector: Value, type: Type, aside: Callable[[], Arm]) -> Value:
    """Each arm gives a constant, which may be a linear function of its case."""
    start, stride = b.pick((0, 0, 1, -2, 97)), b.pick((1, 1, 1, 2, 4, 3))
    numbers = (
        start + stride * (at + (at > 2 and b.chance(0.3))) for at in range(b.pick((2, 4, 5, 7)))
    )
    cases = [*dict.fromkeys(cast(ConstantInt, b.number(selector.type, each)) for each in numbers)]
    for each in cases:
        b.writer.constants.note(each.signed)
    slope, direct = b.pick((0, 0, 1, 3, -7)), b.operand(type)

    def arm(at: int) -> Value:
        if callable(write := aside()):
            write()
        is_linear = slope and type in b.types.integers
        return b.number(type, slope * at + start) if is_linear else b.constant(type)

    arms: list[Arm] = [direct if b.chance(0.15) else partial(arm, at) for at in range(len(cases))]
    default = direct if b.chance(0.5) else partial(arm, len(cases))
    merged = b.fork(
        [default, *arms], lambda to: Switch(selector, to[0], zip(cases, to[1:], strict=True))
    )
    return cast(Value, merged)


@idiom("switch")
def switch(b: IdiomBuilder) -> Value:
    if "switch" not in b.features:
        return threadable(b)
    selector = b.value(b.integer_type())
    if b.chance(0.4):
        selector = b.flagged(b.pick(("and", "add", "shl", "urem")), selector, b.pick((3, 7, 1)))
    type = b.pick((*b.types.scalars, I1))
    return _switch(b, selector, type, lambda: b.effect if b.chance(0.05) else None)


@idiom("diamond")
def diamond(b: IdiomBuilder) -> Value:
    """Two arms that do nearly the same, which can be hoisted, sunk or speculated."""
    type = b.element_type()
    place, x, y = b.array(type, 2), b.value(type), b.operand(type)
    opcode = b.pick(("fadd", "fmul") if type in b.types.floats else (*ARITHMETIC, "shl", "udiv"))
    loads, stores = b.chance(0.5), b.chance(0.4)
    made: list[Value] = []

    def arm() -> Value:
        left = x
        if loads:
            left = memory.load(b, b.at(place, int(b.chance(0.1))))
            annotate_result(cast(Instruction, left), guessed_facts(b, type), b.version, b.node)
        if b.chance(0.15):
            b.effect()
        made.append(b.flagged(opcode, left, y if b.chance(0.8) else b.operand(type)))
        if stores:
            memory.store(b, place, made[-1])
        return made[-1]

    merged = b.merged(condition(b), arm, arm if b.chance(0.85) else x)
    if b.chance(0.5) and not loads:  # It is partly redundant.
        operands = cast(BinaryOp, made[0]).operands
        b.effect(b.flagged(opcode, *(b.choices.shuffled(operands) if b.chance(0.3) else operands)))
    return merged


@idiom("stores-in-arms")
def stores_in_arms(b: IdiomBuilder) -> Value:
    """Both arms store to one place, among accesses that may touch it."""
    type = b.element_type()
    first, second, index = b.array(type, 3), b.array(type, 3), b.choices.below(3)
    shared = b.at(first, index) if b.chance(0.4) else None

    def arm() -> None:
        if b.chance(0.3):
            b.effect()
        memory.store(b, shared or b.at(first, index), term(b, type, 1))
        if b.chance(0.15):
            memory.store(b, b.at(second, b.choices.below(3)), memory.load(b, second))

    b.branch(condition(b), arm, arm)
    return memory.load(b, b.pick((first, second)))


@idiom("guarded-access")
def guarded_access(b: IdiomBuilder) -> Value:
    """An access that is defined only on its own path, and metadata that holds only there."""
    type, test = b.element_type(0), condition(b)
    target, size = b.array(type, 2), b.layout.alloc_size(type)
    elsewhere = b.at(target, 2).pointer if b.chance(0.3) else null_value(target.pointer.type)
    pointer = b.select(test, target.pointer, elsewhere)
    holder = memory.stack_slot(b, pointer.type, "holder") if b.chance(0.6) else None
    if holder:
        memory.store(b, holder, pointer)
        if b.chance(0.6):
            b.effect()
    facts: Facts = {
        "dereferenceable": size,
        "align": target.align,
        "nonnull": None,
        "noundef": None,
    }

    def arm() -> Value:
        found = memory.load(b, holder) if holder else pointer
        if holder:
            chosen = {name: facts[name] for name in b.choices.subset(facts, 0.6)}
            annotate_result(cast(Instruction, found), chosen, b.version, b.node)
        if b.chance(0.2):
            memory.store(b, target.at(found), b.operand(type))
        return memory.load(b, target.at(found))

    return b.merged(test, arm, b.operand(type))
