"""Statements that tempt a pass into a mistake, and make the mistake show.

A *sink* is a global variable that is only ever written, so whatever reaches it can be seen after
the run. *Bold* instructions have flags that their operands may break. Their poison goes to sinks
alone, and so leaves the program defined.
"""

from dataclasses import replace
from typing import Final

from llconform.reference.ir.model import (
    I1,
    I8,
    BinaryOp,
    Cast,
    Compare,
    GetElementPtr,
    Select,
    Type,
    Value,
    null_value,
)
from llconform.reference.ir.model.opcodes import INTEGER_PREDICATES
from llconform.strategies.programs import objects
from llconform.strategies.programs.accesses import some_part, some_place
from llconform.strategies.programs.recipes import statement
from llconform.strategies.programs.trial import BOLD
from llconform.strategies.programs.writer import Writer
from llconform.strategies.transforms import counterexamples  # noqa: F401

BAITS: Final = frozenset({"bait"})
#: Defined on any two operands.
_TOTAL: Final = ("add", "sub", "mul", "and", "or", "xor")
_SHIFTS: Final = ("shl", "lshr", "ashr")
_DIVISIONS: Final = ("udiv", "sdiv", "urem", "srem")


def _sink(w: Writer, value: Value) -> None:
    if value.type.scalar is I1:
        value = w.resized(value, value.type.with_scalar(I8))
    objects.store(w, objects.new_global(w, "sink", null_value(value.type)), value)


def _bold(w: Writer, opcode: str, left: Value, right: Value, chance: float) -> Value:
    return w.emit(BinaryOp(opcode, left, right, flags=w.flags(opcode, chance), name=BOLD))


@statement("witness", 40, "bait global")
def witness(w: Writer, _: str) -> None:
    _sink(w, w.value(w.palette.integer()))


@statement("twins", 20, "bait global flags")
def twins(w: Writer, _: str) -> Value:
    """One operation with flags and without. Whoever merges the two must drop the flags."""
    type, opcode = w.palette.integer(), w.choices.pick(("add", "sub", "mul", "or"))
    left, right = w.value(type), w.operand(type)
    _sink(w, _bold(w, opcode, left, right, 0.7))
    return w.binary(opcode, left, right)


def _mirrored(w: Writer) -> Value:
    """An operation that does not commute, both ways round."""
    type = w.choices.pick(w.palette.integers)
    left, right = w.value(type), w.operand(type)
    if w.choices.chance(0.6):
        one, other = w.binary("sub", left, right), w.binary("sub", right, left)
    else:
        predicate = w.choices.pick(INTEGER_PREDICATES)
        one, other = w.icmp(predicate, left, right), w.icmp(predicate, right, left)
    return w.binary("xor", one, other)


@statement("echo", 30, "bait")
def echo(w: Writer, _: str) -> Value:
    """An earlier operation again, perhaps with its operands swapped."""
    earlier = [
        value
        for values in w.scope.values.values()
        for value in values
        if isinstance(value, (BinaryOp, Compare)) and value.opcode in (*_TOTAL, "icmp")
    ]
    if not earlier or w.choices.chance(0.4):
        return _mirrored(w)
    first = w.choices.pick(earlier)
    left, right = w.choices.shuffled(first.operands)
    if isinstance(first, Compare):
        return w.icmp(first.predicate, left, right)
    return w.binary(first.opcode, left, right)


@statement("reload", 24, "bait")
def reload(w: Writer, _: str) -> Value | None:
    """Two loads of one place, around a store that may or may not hit it."""
    place = some_place(w, lambda each: each.writable)
    if place is None:
        return None
    part, other = objects.part_of(w, place), objects.part_of(w, place)
    w.offer(objects.load(w, part))
    objects.store(w, other, w.without_nan(w.operand(other.type)))
    return objects.load(w, part)


@statement("detour", 20, "bait")
def detour(w: Writer, _: str) -> Value | None:
    """An address that leaves its object and comes back, which it may without `inbounds`."""
    part = some_part(w, lambda place: not place.plain)
    if part is None:
        return None
    word, pointer = w.palette.word, part.pointer
    if w.choices.chance(0.5):
        out = w.binary("and", w.value(word), 63)
        back = w.binary("sub", w.number(word, 0), out)
    else:
        distance = w.choices.pick((-1, 100, -17))
        out, back = w.number(word, distance), w.number(word, -distance)
    for index in (out, back):
        pointer = w.emit(GetElementPtr(part.type, pointer, [index]))
    return objects.load(w, replace(part, pointer=pointer))


@statement("formula", 30, "bait global")
def formula(w: Writer, _: str) -> None:
    """A short chain over two values and constants, as the rules of a peephole pass match them."""
    type = w.palette.integer()
    terms = [w.value(type), w.value(type)]
    for _round in w.choices.repeat(2, 4):
        other = w.choices.pick(terms) if w.choices.chance(0.4) else w.operand(type)
        terms.append(_link(w, terms[-1], other, w.choices.pick(terms)))
    if w.choices.chance(0.3):
        terms.append(w.icmp(w.choices.pick(INTEGER_PREDICATES), terms[-1], w.operand(type)))
    _sink(w, terms[-1])


def _link(w: Writer, last: Value, other: Value, third: Value) -> Value:
    choices, type = w.choices, last.type
    bits = type.scalar.primitive_bits
    match choices.below(10):
        case 5 | 6:
            return _bold(w, choices.pick(_SHIFTS), last, w.number(type, choices.below(bits)), 0.3)
        case 7 if "division" in w.features and bits > 4:
            divisor = w.number(type, choices.pick((2, 3, 4, 8, -2, -4)))
            return _bold(w, choices.pick(_DIVISIONS), last, divisor, 0.3)
        case 8:
            test = w.icmp(choices.pick(INTEGER_PREDICATES), last, other)
            return w.emit(Select(test, *choices.shuffled((third, w.operand(type)))))
        case 9:
            detoured = _resized(w, last, type.with_scalar(choices.pick(w.palette.integers)))
            return _resized(w, detoured, type)
    left, right = (other, last) if choices.chance(0.25) else (last, other)
    return _bold(w, choices.pick(_TOTAL), left, right, 0.3)


def _resized(w: Writer, value: Value, type: Type) -> Value:
    resized = w.resized(value, type)
    if resized is not value and isinstance(resized, Cast):
        resized.name, resized.flags = BOLD, w.flags(resized.opcode, 0.2)
    return resized
