"""Scalar code that the vectorisers take: loops over arrays, and parallel lanes."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Final

from llconform.reference.ir.model import (
    I1,
    I8,
    I16,
    I32,
    I64,
    BinaryOp,
    ExtractElement,
    InsertElement,
    MDString,
    MDTuple,
    Poison,
    ShuffleVector,
    Type,
    Undef,
    Value,
    VectorType,
)
from llconform.reference.ir.model.opcodes import FAST_MATH_FLAGS, INTEGER_PREDICATES
from llconform.strategies.idioms.builder import IdiomBuilder, Loop
from llconform.strategies.idioms.expressions import compared, expression, is_float, term, test_of
from llconform.strategies.idioms.table import idiom
from llconform.strategies.peepholes import operations
from llconform.strategies.peepholes.operations import (
    ARITHMETIC,
    DIVISIONS,
    EXTREMES,
    FLOAT_ARITHMETIC,
    FLOAT_EXTREMES,
    SHIFTS,
)
from llconform.strategies.programs import memory
from llconform.strategies.programs.builder import Location

#: A loop whose width is forced, and one that is left to the cost model, run so often at most.
_FORCED_ROUNDS: Final = 18
_FREE_ROUNDS: Final = 37
_MOST_STRIDE: Final = 3


def _requests(b: IdiomBuilder) -> list[MDTuple]:
    settings = {
        "vectorize.enable": b.number(I1, 1),
        "vectorize.width": b.number(I32, b.pick((2, 2, 4, 4, 8))),
    }
    if b.chance(0.8):
        settings["interleave.count"] = b.number(I32, b.pick((1, 1, 2)))
    if b.chance(0.25):
        settings["vectorize.predicate.enable"] = b.number(I1, 1)
    if b.options.vscale and b.chance(0.5):
        settings["vectorize.scalable.enable"] = b.number(I1, 1)
    return [b.node(MDString(f"llvm.loop.{name}"), value) for name, value in settings.items()]


def _combiner(b: IdiomBuilder, type: Type) -> Callable[[Value, Value], Value]:
    """An operation that a reduction may use."""
    if is_float(type):
        if b.chance(0.5):
            name = b.pick(FLOAT_EXTREMES[:4])
            return lambda x, y: b.writer.intrinsic(name, x, y)
        flags, opcode = frozenset(FAST_MATH_FLAGS * b.chance(0.4)), b.pick(("fadd", "fadd", "fmul"))
        return lambda x, y: b.binary(opcode, x, y, flags)
    match b.choices.below(6):
        case 0:
            name = b.pick(EXTREMES)
            return lambda x, y: b.intrinsic(name, type, [x, y])
        case 1:
            predicate = b.pick(INTEGER_PREDICATES[2:])
            return lambda x, y: b.select(b.icmp(predicate, x, y), x, y)
    opcode = b.pick(("add", *ARITHMETIC))
    return lambda x, y: b.flagged(opcode, x, y)


def _reduction(b: IdiomBuilder, loop: Loop, start: Value, index: Value) -> Value:
    """Of any kind: arithmetic, conditional, whether any round, or which one last."""
    type = start.type
    total, value = loop.carried(start, "total"), term(b, type, 1)
    match b.choices.below(8):
        case 0:
            new = b.select(test_of(b, value), _combiner(b, type)(total, value), total)
        case 1:
            new = b.select(test_of(b, value), *b.choices.shuffled((b.constant(type), total)))
        case 2:
            new = b.select(test_of(b, value), b.writer.converted(index, type), total)
        case 3 if type in (I32, I64):  # It is computed in a narrower type.
            new = b.flagged(
                "add", b.binary("and", total, 255), b.writer.converted(b.value(I8), type)
            )
        case _:
            new = _combiner(b, type)(total, value)
    return loop.carry(total, new)


@idiom("array-loop")
def array_loop(b: IdiomBuilder) -> Value | None:
    """Arrays are read and written in order, backwards or in groups, and perhaps reduced."""
    is_forced = not b.module.triple or b.chance(0.75)
    most, stride = (
        _FORCED_ROUNDS if is_forced else _FREE_ROUNDS,
        b.pick((1, 1, 1, 1, 2, _MOST_STRIDE)),
    )
    type, length = b.element_type(), (most + 2) * stride
    sources = [
        b.array(type if b.chance(0.7) else b.element_type(0), length)
        for _ in b.choices.repeat(1, 2)
    ]
    is_in_place = sources[0].type is type and b.chance(0.25)
    target = sources[0] if is_in_place else b.array(type, length)
    count = b.count(most // 2, most, is_constant=True) if b.chance(0.25) else b.count(1, most)
    starts = [b.operand(type if b.chance(0.7) else b.element_type(0)) for _ in range(3)]
    is_backwards, results = b.chance(0.15), list[Value]()

    with b.counted(count, hints=_requests(b) if is_forced else ()) as (loop, index):
        at = b.binary("sub", count, index, b.flags("sub", 0.8)) if is_backwards else index
        at = b.resized(at, I64)
        at = b.binary("mul", at, stride, b.flags("mul", 0.8)) if stride > 1 else at

        def place(first: Location) -> Location:
            offset = b.choices.below(stride) if stride > 1 else int(b.chance(0.15))
            return b.at(first, b.binary("add", at, offset, b.flags("add", 0.8)) if offset else at)

        def write(value: Value) -> None:
            memory.store(b, place(target), value)

        leaves = [memory.load(b, place(each)) for each in sources * min(stride, 2)]
        if b.chance(0.25):  # The value of the round before.
            leaves.append(previous := loop.carried(b.constant(leaves[0].type), "previous"))
            loop.carry(previous, leaves[0])
            results += [previous] * b.chance(0.5)
        if b.chance(0.25):
            leaves.append(other := loop.carried(b.constant(b.pick((I8, I16, I32, I64))), "j"))
            results += [loop.carry(other, b.flagged("add", other, b.pick((1, 3, -2))))] * b.chance(
                0.5
            )
        with b.over(*leaves, *[index] * b.chance(0.3)):
            if b.chance(0.2):
                rare = b.merged(
                    test_of(b, leaves[0]),
                    lambda: _unsafe(b, place(sources[-1])),
                    b.constant(sources[-1].type),
                )
                b.leaves = (*b.leaves, rare, rare)
            reductions = starts[: b.pick((0, 0, 1, 1, 2))]
            results += [_reduction(b, loop, each, index) for each in reductions]
            for _ in range(b.pick((0, 1, stride)) if reductions else b.pick((1, stride))):
                value = expression(b, type, b.pick((1, 2)))
                store = partial(write, value)
                b.branch(test_of(b, leaves[0]), store) if b.chance(0.2) else store()
                results += [value] * b.chance(0.15)
    for each in results[1:]:
        memory.sink(b, each)
    return results[0] if results else None


def _unsafe(b: IdiomBuilder, place: Location) -> Value:
    """What may be done only in the rounds that ask for it."""
    value = memory.load(b, place)
    if is_float(value.type) or b.chance(0.5):
        return value
    return b.flagged(
        b.pick(DIVISIONS), b.operand(value.type), b.binary("or", value, b.pick((0, 1)))
    )


def _order(b: IdiomBuilder, count: int) -> list[int]:
    match b.choices.below(10):
        case 0:
            return b.choices.shuffled(range(count))
        case 1:
            return [*range(count)][::-1]
        case 2:
            return b.choices.several(range(count), count, count)
    return [*range(count)]


def _leaves(b: IdiomBuilder, type: Type, count: int) -> list[Value]:
    """A scalar for each lane, mostly from one array or vector."""
    values: list[Value]
    match b.choices.below(10):
        case 0:
            values = [b.value(type)] * count
        case 1 | 2:
            values = [b.constant(type) for _ in range(count)]
        case 3 | 4 | 5:
            vectors = [b.value(VectorType(type, count)) for _ in b.choices.repeat(1, 2)]
            values = [
                b.emit(ExtractElement(b.pick(vectors), b.number(I32, at)))
                for at in _order(b, count)
            ]
        case _:
            first = b.array(type if type is not I1 else I8, count)
            loaded = [
                b.writer.converted(memory.load(b, b.at(first, at)), type) for at in range(count)
            ]
            values = [loaded[at] for at in _order(b, count)]
    if b.chance(0.25):
        blank = b.pick((Undef, Poison))(type)
        values[b.choices.below(count)] = blank if b.uses("poison", 0.5) else b.operand(type)
    return values


def _lanes(b: IdiomBuilder, type: Type, count: int, depth: int) -> list[Value]:
    """The same expression in each lane, but for small differences."""
    if depth <= 0:
        return _leaves(b, type, count)
    kind = b.choices.below(12)
    if kind < 2:
        source = b.pick(
            [each for each in (I8, I16, I32, I64, *b.types.floats[:1]) if each is not type]
        )
        values = _lanes(b, source, count, depth - 1)
        first = b.writer.converted(values[0], type)
        opcode = getattr(first, "opcode", "")
        return [
            first,
            *(
                b.writer.converted(each, type) if b.chance(0.1) else b.cast(opcode, each, type)
                for each in values[1:]
            ),
        ]
    left = _lanes(b, type, count, depth - 1)
    right = (
        left[:: b.pick((1, -1))]
        if b.chance(0.15)
        else _lanes(b, type, count, b.choices.below(depth))
    )
    pairs = [
        b.choices.shuffled(each) if b.chance(0.1) else each
        for each in zip(left, right, strict=True)
    ]
    if kind == 2:
        predicate = "olt" if is_float(type) else b.pick(INTEGER_PREDICATES)
        return [
            b.select(compared(b, x, y, "" if b.chance(0.1) else predicate), x, b.constant(type))
            for x, y in pairs
        ]
    if kind == 3:
        name = b.pick(FLOAT_EXTREMES[:4] if is_float(type) else (*EXTREMES, "abs", "uadd.sat"))
        return [
            b.writer.intrinsic(name, x, b.number(I1, b.chance(0.5)) if name == "abs" else y)
            for x, y in pairs
        ]
    if kind == 4 and not is_float(type):
        opcode = b.pick((*SHIFTS, *SHIFTS, *DIVISIONS))
        return [b.flagged(opcode, x, b.choices.between(1, 7)) for x in left]
    opcodes = b.choices.several(
        FLOAT_ARITHMETIC if is_float(type) else ARITHMETIC, 1, 1 + b.chance(0.5)
    )
    return [
        x if b.chance(0.04) else b.flagged(opcodes[at % len(opcodes)], x, y)
        for at, (x, y) in enumerate(pairs)
    ]


@idiom("lanes")
def lanes(b: IdiomBuilder) -> Value | None:
    """Lanes that end in neighbouring stores, in a vector or in a reduction."""
    type, count = b.element_type(), b.pick((2, 2, 4, 4, 4, 8, 3))
    depth = b.pick((1, 1, 2, 2, 3)) if count < 8 else 1
    values = _lanes(b, type, count, depth)
    if b.chance(0.2):
        memory.sink(b, b.pick(values))
    match b.choices.below(5):
        case 0 if count > 2:
            if b.chance(0.3):
                tests = [test_of(b, values[0])]
                predicate = getattr(tests[0], "predicate", "")
                tests += [compared(b, each, b.constant(type), predicate) for each in values[1:]]
                return reduce(lambda x, y: b.select(x, y, b.number(I1, 0)), tests)
            return reduce(_combiner(b, type), values + b.choices.several(values, 0, 2))
        case 1 | 2:
            whole = VectorType(type, count)
            vector = b.pick((Poison(whole), Poison(whole), Undef(whole), b.value(whole)))
            for at in range(count - (count > 2 and b.chance(0.1))):
                vector = b.emit(InsertElement(vector, values[at], b.number(I32, at)))
            return vector
    first = b.array(type, count)
    for at in range(count) if b.chance(0.8) else b.choices.shuffled(range(count)):
        memory.store(b, b.at(first, at), values[at])
    return None


@idiom("extracts")
def extracts(b: IdiomBuilder) -> Value:
    """Work on single lanes that could be done on vectors, and the other way round."""
    type = VectorType(b.element_type(0.3), b.pick((4, 4, 2, 8)))
    opcodes = (
        FLOAT_ARITHMETIC if is_float(type) else (*ARITHMETIC, *ARITHMETIC, *SHIFTS, "udiv", "srem")
    )
    opcode, at = b.pick(opcodes), operations.lane(b.writer, type.count)

    def inserted(base: Value) -> Value:
        return b.emit(InsertElement(base, b.value(type.element), at))

    def shuffled(mask: list[int]) -> Value:
        return b.emit(
            ShuffleVector(term(b, type, 1), Poison(type), [each % type.count for each in mask])
        )

    match b.choices.below(6):
        case 0:
            x = b.emit(ExtractElement(term(b, type, 1), at))
            y = b.emit(
                ExtractElement(
                    b.value(type), at if b.chance(0.6) else operations.lane(b.writer, type.count)
                )
            )
            return compared(b, x, y) if b.chance(0.3) else b.flagged(opcode, x, y)
        case 1:
            return b.flagged(
                opcode,
                inserted(b.constant(type)),
                inserted(b.constant(type)) if b.chance(0.5) else b.constant(type),
            )
        case 2:
            place = b.viewed(b.array(type.element, type.count), type)
            whole = memory.load(b, place)
            if b.chance(0.5):
                memory.store(b, place, inserted(whole))
                return b.value(type.element)
            if b.chance(0.3):
                memory.store(b, b.array(type.element, 1), b.operand(type.element))
            return b.emit(ExtractElement(whole, at))
        case 3:
            loaded = memory.load(
                b, b.at(b.array(type.element, 2 * type.count, align=16), b.choices.below(2))
            )
            return b.emit(InsertElement(Poison(type), loaded, b.number(I32, 0)))
        case 4:
            mask = operations.mask(b.writer, type.count, type.count)
            both = b.flagged(
                opcode, shuffled(mask), shuffled(mask) if b.chance(0.6) else b.constant(type)
            )
            return b.emit(ShuffleVector(both, Poison(type), [each % type.count for each in mask]))
    left = b.flagged(opcode, b.value(type), b.operand(type))
    assert isinstance(left, BinaryOp)
    right = b.flagged(opcode, left.operands[0], b.operand(type))
    return b.emit(ShuffleVector(left, right, operations.mask(b.writer, type.count, type.count)))
