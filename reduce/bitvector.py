"""Reduces a program of bit vector calls.

The kinds of step that are left name a failure. So beyond deleting steps, these rewrite whatever
merely prepares a vector into `set`s, and whatever merely observes one into `iterate`. Each lowers
the first of these that it changes, so shrinking ends: the number of aliased steps; the kinds of
step, in the order of `_SUBSTITUTES`; the options of steps; the element size; the numbers.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from msgspec.structs import replace

from llconform.cases.bitvector.program import MAX_VECTORS, Program
from llconform.cases.bitvector.set_model import SetModel
from llconform.cases.bitvector.steps import KINDS, MAX_RUN, UNUSED, Op, Step
from llconform.cases.shrinking import deletions, nearer_zero
from llconform.reduce.cases import reduces
from llconform.reference.bitvector import DEFAULT_ELEMENT_SIZE, MAX_BIT, WORD_BITS

Steps = tuple[Step, ...]

#: A run of up to this many bits is simpler as single steps.
_LONGEST_SPELT_OUT = 8
# Rewriting a step into more than this many would lose more than it gains.
_MOST_NEW_STEPS = 24

# Simpler steps that may show the same fault. No chain of these leads back to where it began.
_SUBSTITUTES: dict[Op, Callable[[Step], list[Steps]]] = {
    "test": lambda s: [(Step("set", s.a, bit=s.bit),)],
    "reset": lambda s: [(Step("test", s.a, bit=s.bit),), (Step("set", s.a, bit=s.bit),)],
    "test_and_set": lambda s: [
        (Step("set", s.a, bit=s.bit), Step("iterate", s.a)),
        (Step("test", s.a, bit=s.bit),),
    ],
    "move": lambda s: [(replace(s, op="copy"),)],
    "move_assign": lambda s: [(replace(s, op="assign"),)],
    "or": lambda s: [(Step("or_assign", s.b, s.c), Step("iterate", s.b))],
    "and": lambda s: [(Step("and_assign", s.b, s.c), Step("iterate", s.b))],
    "subtract_into": lambda s: [(Step("subtract_assign", s.b, s.c), Step("iterate", s.b))],
    "subtract": lambda s: [(replace(s, op="subtract_into"),)],
    "contains": lambda s: [
        (Step("and_assign", s.a, s.b), Step("iterate", s.a)),
        (Step("equals", s.a, s.b),),
    ],
}


@reduces(Program)
def simpler_programs(program: Program) -> Iterator[Program]:
    size, vectors, steps = program.element_size, program.vectors, program.steps
    for simpler in chain(
        deletions(steps),
        _with_plain_setup(vectors, steps),
        _with_one_step_simpler(vectors, steps),
        _with_vectors_renumbered(steps),
    ):
        yield _program(size, simpler)
    if size != DEFAULT_ELEMENT_SIZE:
        yield from (_program(DEFAULT_ELEMENT_SIZE, each) for each in _for_default_size(size, steps))
    yield from (_program(size, each) for each in _with_lower_bits(size, steps))


def _program(element_size: int, steps: Steps) -> Program:
    return Program(element_size, 1 + max((max(step.operands) for step in steps), default=0), steps)


def _steps_to_set(vector: int, bits: Iterable[int]) -> Iterator[Step]:
    """Steps that set `bits`, with a run for each long stretch of evenly spaced ones."""
    ordered = sorted(bits)
    start = 0
    while start < len(ordered):
        stop = start + 1
        stride = ordered[stop] - ordered[start] if stop < len(ordered) else 0
        while stop < len(ordered) and ordered[stop] - ordered[stop - 1] == stride:
            stop += 1
        if stop - start > _LONGEST_SPELT_OUT:
            count = min(stop - start, MAX_RUN)
            yield Step("set_run", vector, bit=ordered[start], count=count, stride=stride)
            start += count
        else:
            yield Step("set", vector, bit=ordered[start])
            start += 1


def _with_plain_setup(vectors: int, steps: Steps) -> Iterator[Steps]:
    """The first steps replaced by `set`s that leave the same bits, the longest such start first."""
    model = SetModel(vectors)
    setups = []
    for done, step in enumerate(steps[:-1], 1):
        model.perform(step)
        if step.op not in ("set", "set_run") and not KINDS[step.op].is_query:
            setups.append((done, [bits.copy() for bits in model.sets]))
    for done, sets in reversed(setups):
        setup = [step for vector, bits in enumerate(sets) for step in _steps_to_set(vector, bits)]
        if len(setup) <= done + _MOST_NEW_STEPS:
            yield (*setup, *steps[done:])


def _with_one_step_simpler(vectors: int, steps: Steps) -> Iterator[Steps]:
    model = SetModel(vectors)
    for position, step in enumerate(steps):
        for substitute in chain(_substitutes(step), _unaliased(step, model), _shorter_runs(step)):
            yield (*steps[:position], *substitute, *steps[position + 1 :])
        model.perform(step)


def _substitutes(step: Step) -> Iterator[Steps]:
    if step.op not in ("set", "set_run", "iterate"):
        for vector in dict.fromkeys(step.operands):
            yield (Step("iterate", vector),)
    if step.op in _SUBSTITUTES:
        yield from _SUBSTITUTES[step.op](step)
    if step.changed:
        yield (replace(step, changed=False), Step("iterate", step.a))
    if step.overload:
        yield (replace(step, overload=0),)


def _unaliased(step: Step, model: SetModel) -> Iterator[Steps]:
    """The step with a repeated operand replaced by a new vector that has the same bits."""
    twin = len(model.sets)
    if not step.aliased or twin == MAX_VECTORS:
        return
    for field, vector in zip("bc", step.operands[1:], strict=False):
        if step.operands.count(vector) > 1:
            setup = tuple(_steps_to_set(twin, model.sets[vector]))
            if len(setup) <= _MOST_NEW_STEPS:
                yield (*setup, replace(step, **{field: twin}))


def _shorter_runs(step: Step) -> Iterator[Steps]:
    if not step.count:
        return
    single: Op = "set" if step.op == "set_run" else "reset"
    if step.count <= _LONGEST_SPELT_OUT:
        yield tuple(Step(single, step.a, bit=bit) for bit in step.bits)
        return
    for count in filter(None, nearer_zero(step.count)):
        yield (replace(step, count=count),)
        yield (replace(step, count=count, bit=step.bits[-count]),)


def _with_vectors_renumbered(steps: Steps) -> Iterator[Steps]:
    used = dict.fromkeys(vector for step in steps for vector in step.operands)
    number = {vector: position for position, vector in enumerate(used)} | {UNUSED: UNUSED}
    if any(old != new for old, new in number.items()):
        yield tuple(replace(s, a=number[s.a], b=number[s.b], c=number[s.c]) for s in steps)


def _for_default_size(size: int, steps: Steps) -> Iterator[Steps]:
    """The same bits; then the same elements, with offsets kept from their start or their end."""
    yield steps
    last = DEFAULT_ELEMENT_SIZE - 1
    offsets = sorted({step.bit % size for step in steps if step.bit != UNUSED})
    for new_offset in (
        {offset: min(offset, last) for offset in offsets},
        {offset: max(0, offset + DEFAULT_ELEMENT_SIZE - size) for offset in offsets},
        {offset: min(rank, last) for rank, offset in enumerate(offsets)},
        {offset: min(offset, WORD_BITS + offset % WORD_BITS) for offset in offsets},
    ):
        moved = {
            bit: bit // size * DEFAULT_ELEMENT_SIZE + new_offset[bit % size]
            for bit in _bits_of(steps)
        }
        restrided = tuple(
            replace(step, stride=step.stride // size * DEFAULT_ELEMENT_SIZE)
            if step.count and step.stride % size == 0
            else step
            for step in steps
        )
        yield from _moved(restrided, moved)


def _with_lower_bits(size: int, steps: Steps) -> Iterator[Steps]:
    """Bits move in every step at once, because a fault usually needs the steps to meet."""
    bits = _bits_of(steps)
    indices = sorted({bit // size for bit in bits})
    moves = [
        {bit: bit % size for bit in bits},
        {bit: indices.index(bit // size) * size + bit % size for bit in bits},
        {bit: rank for rank, bit in enumerate(bits)},
        {bit: bit - bit % size for bit in bits},
    ]
    moves += (
        {bit: bit - (index - lower) * size for bit in bits if bit // size >= index}
        for index in indices
        for lower in nearer_zero(index)
    )
    moves += ({bit: lower} for bit in bits for lower in bits if lower < bit)
    moves += ({bit: bit - bit % size + lower} for bit in bits for lower in nearer_zero(bit % size))
    for move in moves:
        if any(new < old for old, new in move.items()):
            yield from _moved(steps, move)


def _bits_of(steps: Steps) -> list[int]:
    return sorted({step.bit for step in steps} - {UNUSED})


def _moved(steps: Steps, move: dict[int, int]) -> Iterator[Steps]:
    """The steps with their bits changed, unless that takes one out of range."""
    moved = tuple(replace(s, bit=move[s.bit]) if s.bit in move else s for s in steps)
    if all(0 <= end <= MAX_BIT for s in moved if s.bits for end in (s.bits[0], s.bits[-1])):
        yield moved
