"""Idioms of loops, other than those for the vectoriser."""

from typing import cast

from llconform.reference.ir.model import (
    I1,
    I8,
    I16,
    I32,
    I64,
    Function,
    Instruction,
    MDString,
    Value,
)
from llconform.strategies.idioms.builder import IdiomBuilder, Loop
from llconform.strategies.idioms.expressions import compared, condition, expression, term
from llconform.strategies.idioms.table import idiom
from llconform.strategies.peepholes.expressions import joined
from llconform.strategies.peepholes.operations import (
    ARITHMETIC,
    DIVISIONS,
    SHIFTS,
)
from llconform.strategies.programs import memory

_LENGTH = 12


def accumulated(b: IdiomBuilder, loop: Loop, value: Value) -> Value:
    """The value's total so far, so that every round shows."""
    total = loop.carried(b.number(value.type, b.choices.below(3)), "total")
    opcode = "fadd" if value.type in b.types.floats else b.pick(("add", "xor", "add", "sub"))
    return loop.carry(total, b.binary(opcode, total, value))


@idiom("recurrences")
def recurrences(b: IdiomBuilder) -> Value:
    """Induction variables of any width, step and degree, which may wrap, and their last values."""
    starts = [b.operand(b.pick((b.integer_type(), I8, I32))) for _ in b.choices.repeat(1, 3)]
    steps = [
        b.number(each.type, b.pick((1, -1, 2, 3))) if b.chance(0.6) else b.operand(each.type)
        for each in starts
    ]
    with b.counted(b.count(1, 9, is_constant=b.chance(0.3))) as (loop, index):
        values = [index]
        for start, step in zip(starts, steps, strict=True):
            phi = loop.carried(start)
            by = b.writer.converted(b.pick(values), phi.type) if b.chance(0.25) else step
            opcode = b.pick(("add", "add", "add", "add", "sub", "mul", *SHIFTS))
            values += [phi, loop.carry(phi, b.flagged(opcode, phi, 1 if opcode in SHIFTS else by))]
        with b.over(*values):
            used = expression(b, b.pick((I64, values[-1].type)), 2)
            if b.chance(0.4):
                b.branch(
                    compared(b, values[-1], b.operand(values[-1].type)), lambda: b.effect(used)
                )
            total = accumulated(b, loop, used)
    b.effect(b.pick(values))
    return total


@idiom("range-check")
def range_check(b: IdiomBuilder) -> Value:
    """Each round compares its index with a bound, which the loop's own test may imply."""
    count = b.count(2, _LENGTH - 3)
    first, limit = (
        b.array(I32, _LENGTH),
        b.pick((count, count, b.parameter(count.type, (0, _LENGTH)))),
    )

    def checked() -> Value:
        with b.counted(count, start=int(b.chance(0.2))) as (loop, index):
            at = (
                index
                if b.chance(0.6)
                else b.binary("add", index, b.pick((1, 2)), b.flags("add", 0.7))
            )
            bound, predicate = (
                (limit, b.pick(("ult", "slt", "ule", "ne")))
                if b.chance(0.7)
                else (b.number(at.type, 0), "sge")
            )
            value = b.merged(
                b.icmp(predicate, at, bound),
                lambda: memory.load(b, b.at(first, at)),
                b.constant(I32),
            )
            return accumulated(b, loop, value)

    return b.merged(b.icmp(b.pick(("sgt", "ugt")), count, b.pick((0, 1))), checked, b.constant(I32))


@idiom("short-loop")
def short_loop(b: IdiomBuilder) -> Value:
    """A few rounds, or some with a first one that differs, and perhaps a request to unroll."""
    type, is_constant = b.element_type(0.1), b.chance(0.7)
    first, hints = b.array(type, _LENGTH), []
    if not is_constant or b.chance(0.15):
        hints = [b.node(MDString("llvm.loop.unroll.count"), b.number(I32, b.pick((2, 3, 4))))]
    with b.counted(b.count(1, 9 - 4 * is_constant, is_constant=is_constant), hints=hints) as (
        loop,
        index,
    ):
        place = b.at(first, index)
        with b.over(memory.load(b, place), index):
            value = expression(b, type, 1)
        if b.chance(0.4):
            test = b.icmp(b.pick(("eq", "ult", "sgt")), index, b.choices.below(3))
            b.branch(test, lambda: memory.store(b, place, value))
        return accumulated(b, loop, value)


@idiom("dead-loop")
def dead_loop(b: IdiomBuilder) -> Value:
    """A loop that ends, and whose results are unused or invariant. Now and then one counts."""
    type = b.integer_type()
    outside, first = b.value(type), b.array(I32, _LENGTH)
    is_once = b.chance(0.2)
    with b.counted(b.count(1, 1 if is_once else 6, is_constant=is_once)) as (loop, index):
        with b.over(index, memory.load(b, b.at(first, index))):
            total = accumulated(b, loop, expression(b, type, 1))
        invariant = b.flagged(b.pick((*ARITHMETIC, "udiv")), outside, b.pick((1, 3)))
        if b.chance(0.3):
            b.branch(condition(b), b.effect if b.chance(0.3) else lambda: None)
    return total if is_once or b.chance(0.1) else b.pick((outside, invariant))


@idiom("folding-loop")
def folding_loop(b: IdiomBuilder) -> Value:
    """A body with branches on constants, and instructions that simplify."""
    type = b.integer_type()
    start = b.value(type)
    with b.counted(b.count(1, 5)) as (loop, index):
        same = loop.carried(start)
        loop.carry(
            same, b.flagged(b.pick(("add", "or", "shl")), same, 0) if b.chance(0.7) else same
        )
        test = b.number(I1, b.chance(0.5)) if b.chance(0.75) else compared(b, same, start)

        def arm() -> Value:
            if b.chance(0.25):
                with b.counted(b.count(1, 2)):
                    b.effect(index)
            with b.over(same, index):
                return expression(b, type, 2)

        return accumulated(b, loop, b.merged(test, arm, arm if b.chance(0.5) else same))


@idiom("invariants")
def invariants(b: IdiomBuilder) -> Value:
    """Loads, stores and operations that are the same in each round, not all of them safe."""
    type = b.element_type(0)
    cell, first, x, y = b.array(type, 1), b.array(type, _LENGTH), b.value(type), b.value(type)
    with b.counted(b.count(1, 5)) as (loop, index):
        varying = b.writer.converted(index, type)

        def part() -> Value:
            match b.choices.below(7):
                case 0:
                    return b.flagged(b.pick((*DIVISIONS, *ARITHMETIC)), x, y)
                case 1:
                    sum = b.flagged("add", memory.load(b, cell), varying)
                    memory.store(b, cell, sum)
                    return sum
                case 2:
                    memory.store(b, b.at(first, index), x)
                    return memory.load(b, cell)
                case 3:  # These can be regrouped, so that a part is invariant.
                    opcode = b.pick(ARITHMETIC)
                    return b.flagged(opcode, b.flagged(opcode, varying, x), y)
                case 4:
                    shifted = b.flagged(b.pick(("add", "sub")), *b.choices.shuffled((varying, x)))
                    return b.writer.converted(compared(b, shifted, y), type)
                case 5:
                    predicate = b.pick(("ult", "slt", "ugt", "sge"))
                    both = joined(
                        b.writer, *(compared(b, varying, each, predicate) for each in (x, y))
                    )
                    return b.writer.converted(both, type)
            with b.over(x, y):
                return expression(b, type, 2)

        values = [
            b.merged(compared(b, varying, b.operand(type)), part, x) if b.chance(0.3) else part()
            for _ in b.choices.repeat(1, 3)
        ]
        totals = [accumulated(b, loop, each) for each in values]
    for each in totals[1:]:
        b.effect(each)
    return totals[0]


@idiom("cold-use")
def cold_use(b: IdiomBuilder) -> Value:
    """A value from before the loop, which by the profile only a rare block uses."""
    type = b.element_type(0)
    cell, count = b.array(type, 1), b.count(1, 5)
    cast(Function, b.block.parent).attachments[:] = [
        ("prof", b.node(MDString("function_entry_count"), b.number(I64, 1000)))
    ]
    early = memory.load(b, cell) if b.chance(0.3) else expression(b, type, 2)
    with b.counted(count) as (loop, index):
        test, block = b.icmp("eq", index, b.choices.below(3)), b.block

        def rare() -> Value:
            if b.chance(0.3):
                memory.store(b, cell, b.operand(type))
            return b.flagged(b.pick(ARITHMETIC), early, b.writer.converted(index, type))

        value = b.merged(test, rare, b.constant(type))
        weights = b.node(MDString("branch_weights"), b.number(I32, 1), b.number(I32, 2000))
        cast(Instruction, block.last).attachments["prof"] = weights
        return accumulated(b, loop, value)


@idiom("fill-loop")
def fill_loop(b: IdiomBuilder) -> Value:
    """A loop that is a `memset`, `memcpy` or `memmove`, or only looks like one."""
    type, stride = b.element_type(0.1), b.pick((1, 1, 1, 1, 2))
    target, count = b.array(type, 2 * _LENGTH + 2), b.count(1, _LENGTH)
    source = b.pick((None, None, b.array(type, 2 * _LENGTH + 2), target))
    filler: Value = b.number(type, b.pick((0, -1 % (1 << type.primitive_bits))))
    filler = b.value(type) if type is I8 or b.chance(0.1) else filler
    is_backwards = b.chance(0.25)
    with b.counted(count) as (_, index):
        at = b.binary("sub", count, index, b.flags("sub", 0.8)) if is_backwards else index
        at = b.resized(at, I64)
        at = b.binary("mul", at, stride, b.flags("mul", 0.8)) if stride > 1 else at
        for offset in range(stride - b.chance(0.1) * (stride > 1)):
            skew = b.pick((0, 1)) if source is target else offset
            value = memory.load(b, b.at(b.at(source, at), skew)) if source else filler
            memory.store(b, b.at(b.at(target, at), 1 - skew if source is target else offset), value)
    return memory.load(b, target)


@idiom("bit-loop")
def bit_loop(b: IdiomBuilder) -> Value:
    """A loop that counts set bits, or shifts until nothing is left or some bit is set."""
    type, kind = b.pick((I32, I8, I16, I32, I64)), b.choices.below(4)
    start, counter = b.value(type), b.pick((type, I32))
    position = b.cast("zext", b.value(I1), type) if b.chance(0.5) else b.below(type, type.bits)
    mask = b.binary("shl", b.number(type, 1), position) if kind == 2 else start
    if kind == 2:  # Otherwise the loop may never end.
        start = b.binary("or", start, 1)

    def rounds() -> Value:
        with b.loop() as loop:
            value, count = loop.carried(start), loop.carried(b.number(counter, b.pick((0, 0, 1))))
            counted = loop.carry(count, b.binary("add", count, 1, b.flags("add", 0.3)))
            if kind == 0:
                tested = following = b.binary("and", value, b.binary("add", value, -1))
            elif kind == 1:
                tested = following = b.binary(b.pick(("lshr", "shl")), value, 1)
            elif kind == 2:
                tested, following = b.binary("and", value, mask), b.binary("shl", value, 1)
            else:
                following, tested = start, b.binary("lshr", start, b.resized(count, type))
            loop.carry(value, following)
            loop.repeat_while(b.icmp("eq" if kind == 2 else "ne", tested, 0))
        return b.pick((following, value)) if kind == 2 else b.pick((counted, count))

    if kind == 2 or b.chance(0.3):
        return rounds()
    return b.merged(b.icmp("ne", start, 0), rounds, b.number(counter, 0))


@idiom("carried-store")
def carried_store(b: IdiomBuilder) -> Value:
    """One round loads what an earlier one stored, beside work that is independent of that."""
    type = b.element_type(0.1)
    chain, source, target = (b.array(type, _LENGTH + 2) for _ in range(3))
    distance, opcode = (
        b.pick((1, 1, 1, 1, 2)),
        "fadd" if type in b.types.floats else b.pick(ARITHMETIC),
    )
    hints = [b.node(MDString("llvm.loop.distribute.enable"), b.number(I1, 1))]
    with b.counted(b.resized(b.count(1, _LENGTH), I64), hints=hints) as (_, index):
        later = b.binary("add", index, distance, b.flags("add", 0.9))
        value = b.flagged(opcode, memory.load(b, b.at(chain, index)), b.operand(type))
        memory.store(b, b.at(chain, later), value)
        with b.over(memory.load(b, b.at(source, index))):
            memory.store(b, b.at(target, index), term(b, type, 1))
    return value if b.chance(0.15) else memory.load(b, b.at(chain, 1))
