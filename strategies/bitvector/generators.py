"""Generators of whole programs."""

from dataclasses import replace

from llconform.cases.bitvector import Program
from llconform.cases.bitvector.program import DENSE_STEPS
from llconform.cases.bitvector.steps import KINDS, Op
from llconform.strategies.bitvector.bit_distribution import Scale
from llconform.strategies.bitvector.writer import Options, Writer
from llconform.strategies.choices import Choices, Weighted

_SCALES = Weighted([(6, Scale.SMALL), (2, Scale.DENSE), (2, Scale.LONG)])


def start(
    choices: Choices,
    options: Options,
    *,
    vectors: int = 3,
    scale: Scale | None = None,
    far: bool = False,
) -> Writer:
    """A writer for a program of any length, at a chosen scale and place unless they are given."""
    if options.reach < options.max_bit:
        options = replace(options, max_bit=options.reach)
    scale = scale or choices.weighted(_SCALES)
    return Writer(choices, options, vectors, scale, far=far or choices.chance(0.4))


def focused_program(choices: Choices, options: Options, op: Op, *, far: bool = False) -> Program:
    """One kind of step, again and again, on vectors that are prepared with single bits and runs."""
    writer = start(choices, options, far=far)
    writer.fill(range(writer.vectors))
    for _ in choices.repeat(1, 8):
        operands = writer.operands(op, aliasing=0.25)
        writer.exercise(op, operands)
        _perturb(writer, operands)
    return writer.finish()


def _perturb(writer: Writer, vectors: list[int]) -> None:
    """Change the vectors, since repeating most steps would do nothing."""
    vector = writer.choices.pick(vectors)
    match writer.choices.below(6):
        case 0 | 1 | 2:
            writer.probe(vector)
        case 3:
            writer.drain(vector)
        case 4:
            writer.observe(vector)
        case _:
            for each in vectors:
                writer.step("clear", each)
            writer.fill(vectors)


def mixed_program(
    choices: Choices,
    options: Options,
    *,
    max_operations: int = 40,
    aliasing: float = 0.15,
    scale: Scale | None = None,
    far: bool = False,
) -> Program:
    """Steps of some kinds in any order. Leaving kinds out lets the others build on each other."""
    writer = start(choices, options, vectors=choices.between(3, 4), scale=scale, far=far)
    ops = choices.subset(options.ops, choices.pick((0.2, 0.5, 0.9))) or options.ops
    writer.fill(range(writer.vectors))
    for _ in choices.repeat(1, max_operations):
        op = choices.pick(ops)
        operands = writer.operands(op, aliasing)
        writer.exercise(op, operands)
        if choices.chance(0.2):
            _perturb(writer, operands)
    return writer.finish()


def cursor_program(choices: Choices, options: Options) -> Program:
    """Searches that jump both ways, between steps that insert, erase and replace elements."""
    writer = start(choices, options, scale=choices.pick((Scale.SMALL, Scale.SMALL, Scale.LONG)))
    rewriting = [op for op in options.ops if not KINDS[op].is_query and not KINDS[op].is_run]
    writer.fill(range(writer.vectors))
    for _ in choices.repeat(1, 12):
        op = choices.pick(rewriting)
        operands = writer.operands(op, aliasing=0.1)
        # Several in a row let one step leave a cursor that only the next one exposes.
        writer.step(op, *operands)
        if choices.chance(0.2):
            writer.drain(operands[0])
        for _ in choices.repeat(0, choices.pick((0, 4, 12))):
            writer.probe(operands[0])
    return writer.finish()


def far_program(choices: Choices, options: Options) -> Program:
    """Bits anywhere up to the implementation's limit."""
    # Without `sparse`, one step up there can touch hundreds of megabytes.
    if "sparse" in options.features or not choices.chance(0.04):
        return mixed_program(choices, options, max_operations=20, far=True)
    writer = Writer(choices, options, 3, Scale.SMALL, far=True)
    op = choices.pick([op for op in options.ops if not KINDS[op].is_run])
    operands = writer.operands(op, aliasing=0.1)
    for vector in operands:
        writer.step("set", vector)
        writer.step("set", vector)
    writer.step(op, *operands)
    writer.observe(operands[0])
    del writer.steps[DENSE_STEPS:]
    return writer.program()
