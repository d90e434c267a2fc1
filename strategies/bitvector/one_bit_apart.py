"""Programs about two vectors that are one bit apart.

Every comparison and every "changed" result then hangs on that bit alone. Moving it through each
offset, each place in a long list and each edge of the range finds code that skips just one.
"""

from collections.abc import Iterable, Iterator

from llconform.cases.bitvector import Program, Step
from llconform.cases.bitvector.steps import Op
from llconform.reference.bitvector import DEFAULT_ELEMENT_SIZE, WORD_BITS
from llconform.strategies.bitvector.enumerations import filling
from llconform.strategies.bitvector.generators import start
from llconform.strategies.bitvector.writer import Options
from llconform.strategies.choices import Choices

_WITH, _WITHOUT, _SINGLE, _SCRATCH = range(4)
_VECTORS = 4


def _around(bit: int, options: Options) -> list[Step]:
    """Make two equal vectors differ in `bit`, and undo that in each way. They end up without it."""

    def on_bit(op: Op, vector: int) -> Step:
        return Step(op, vector, bit=bit)

    def update(op: Op, a: int, b: int) -> Step:
        return Step(op, a, b, changed="changed" in options.features)

    steps = [
        *(on_bit("reset", _WITHOUT), on_bit("test_and_set", _WITH), on_bit("set", _WITH)),
        *(on_bit("set", _SINGLE), on_bit("test", _WITH), on_bit("test", _WITHOUT)),
        *(Step("count", _WITH), Step("find_first", _WITH), Step("find_last", _WITH)),
        *(Step("equals", _WITH, _WITHOUT), Step("equals", _WITHOUT, _WITH, overload=1)),
        *(Step("contains", _WITH, _WITHOUT), Step("contains", _WITHOUT, _WITH)),
        *(Step("intersects", _WITH, _SINGLE), Step("intersects", _SINGLE, _WITH)),
        Step("intersects", _WITHOUT, _SINGLE),
        *(Step("subtract_into", _SCRATCH, _WITH, _WITHOUT), Step("iterate", _SCRATCH)),
        *(update("or_assign", _WITHOUT, _WITH), update("subtract_assign", _WITHOUT, _SINGLE)),
        *(update("and_assign", _WITH, _WITHOUT), Step("equals", _WITH, _WITHOUT)),
        *(on_bit("reset", _WITH), on_bit("reset", _SINGLE), Step("empty", _SINGLE)),
    ]
    return [step for step in steps if step.op in options.ops]


def random_program(choices: Choices, options: Options) -> Program:
    writer = start(choices, options, vectors=_VECTORS)
    for run in writer.bits.contents():
        writer.run("set_run", _WITH, run)
        writer.run("set_run", _WITHOUT, run)
    for _ in choices.repeat(1, 3):
        writer.steps += _around(writer.bit(), options)
    writer.observe(_WITH)
    return writer.program()


def _sweep(
    options: Options, size: int, background: range, bits: Iterable[int], *, refill: bool
) -> Program:
    """With `refill`, each bit joins the background once it has had its turn."""
    steps = [*filling(options, _WITH, background), *filling(options, _WITHOUT, background)]
    for bit in bits:
        steps += _around(bit, options)
        if refill:
            steps += [Step("set", _WITH, bit=bit), Step("set", _WITHOUT, bit=bit)]
    return Program(size, _VECTORS, tuple(steps))


def _in_batches(bits: Iterable[int]) -> Iterator[list[int]]:
    """Short programs shrink sooner."""
    listed = list(bits)
    return (listed[first : first + 8] for first in range(0, len(listed), 8))


def at_every_offset(options: Options) -> Iterator[Program]:
    """In an element that is otherwise empty, and in one that is otherwise full."""
    for size in options.element_sizes:
        offsets = [
            offset
            for offset in range(size)
            if size == DEFAULT_ELEMENT_SIZE
            or offset == size - 1
            or offset % WORD_BITS == (0, WORD_BITS - 1)[offset // WORD_BITS % 2]
        ]
        for bits in _in_batches(size + offset for offset in offsets):
            yield _sweep(options, size, range(0), bits, refill=False)
            if size <= 4 * WORD_BITS or "set_run" in options.ops:
                yield _sweep(options, size, range(size, 2 * size), bits, refill=True)


def at_every_place(options: Options, elements: int) -> Iterator[Program]:
    """In each element of a long list, as an element of its own there, and as the list grows."""
    size = DEFAULT_ELEMENT_SIZE
    background = range(0, elements * size, size)
    for bits in _in_batches(background):
        yield _sweep(options, size, background, [bit + 1 for bit in bits], refill=False)
        yield _sweep(options, size, background, bits, refill=True)
        yield _sweep(options, size, range(0, bits[0], size), bits, refill=True)


def at_every_edge(options: Options) -> Iterator[Program]:
    """On both sides of each power of two, alone and with bit 0."""
    for size in (DEFAULT_ELEMENT_SIZE, 1, 100):
        for power in range(8, 33, 1 if size == DEFAULT_ELEMENT_SIZE else 8):
            if bits := [bit for bit in (2**power - 1, 2**power) if bit <= options.reach]:
                yield _sweep(options, size, range(0), bits, refill=False)
                yield _sweep(options, size, range(1), bits, refill=True)
