"""Writes a program, one operation and the probes around it at a time.

A wrong cursor shows only in the next search for a bit, and any search may repair it. So the cursor
is placed before an operation and probed straight after it, and programs differ in how often they
read whole vectors: after every operation, now and then, or only at the end.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from llconform.cases.bitvector.program import (
    DENSE_BITS,
    ELEMENT_SIZES,
    FEATURES,
    MAX_ELEMENT_SIZE,
    Program,
)
from llconform.cases.bitvector.steps import KINDS, UNUSED, Op, Step
from llconform.reference.bitvector import MAX_BIT
from llconform.strategies.arguments import checked_names
from llconform.strategies.bitvector.bit_distribution import BitDistribution, BitRun, Scale
from llconform.strategies.choices import Choices

_PROBES: tuple[Op, ...] = ("test", "set", "reset", "test_and_set")
_SUMMARIES: tuple[Op, ...] = ("count", "empty", "find_first", "find_last")
# For implementations without runs, which get single steps instead.
_LONGEST_SPELT_RUN = 130


@dataclass(frozen=True)
class Options:
    """What programs may use."""

    features: frozenset[str] = frozenset(FEATURES)
    max_bit: int = MAX_BIT
    #: The first is used most.
    element_sizes: Sequence[int] = ELEMENT_SIZES
    #: Whether to use what is only LLVM's convention: `dump`, and moving a vector onto itself.
    exact: bool = False

    @classmethod
    def checked(
        cls,
        features: Iterable[str],
        lacks: Iterable[str],
        max_bit: int,
        element_sizes: Sequence[int],
    ) -> Self:
        """Options from a caller's arguments, or a `ValueError` that says what is wrong."""
        wanted = checked_names("features", features, ["set", *FEATURES]) - {"set"}
        unwanted = checked_names("features", lacks, FEATURES)
        if not 0 <= max_bit <= MAX_BIT:
            raise ValueError(f"max_bit must be between 0 and {MAX_BIT}")
        if not element_sizes or not all(1 <= size <= MAX_ELEMENT_SIZE for size in element_sizes):
            raise ValueError(f"element_sizes must list sizes from 1 to {MAX_ELEMENT_SIZE}")
        options = cls(wanted - unwanted, max_bit, tuple(element_sizes))
        if not any(KINDS[op].is_query for op in options.ops):
            raise ValueError("nothing can be tested without a step that reads, such as `test`")
        return options

    @property
    def reach(self) -> int:
        """The greatest bit that a program of any length may use."""
        return self.max_bit if "sparse" in self.features else min(self.max_bit, DENSE_BITS - 1)

    @cached_property
    def ops(self) -> tuple[Op, ...]:
        return tuple(
            op
            for op in KINDS
            if op == "set" or (op in self.features and (self.exact or op != "dump"))
        )


class Writer:
    """Collects steps. Those that the options rule out are left out silently."""

    def __init__(
        self, choices: Choices, options: Options, vectors: int, scale: Scale, *, far: bool
    ) -> None:
        self.choices = choices
        self.options = options
        self.vectors = vectors
        sizes = options.element_sizes
        self.element_size = choices.pick(sizes) if choices.chance(0.6) else sizes[0]
        self.bits = BitDistribution(choices, self.element_size, options.max_bit, scale, far=far)
        self.steps: list[Step] = []
        self._ops = frozenset(options.ops)
        self._observe_chance = choices.pick((0.0, 0.2, 1.0))
        self._probes = [op for op in _PROBES if op in self._ops]
        self._summaries = [op for op in _SUMMARIES if op in self._ops]
        self._recent_bit = self.bits.pool[0]

    def program(self) -> Program:
        return Program(self.element_size, self.vectors, tuple(self.steps))

    def bit(self) -> int:
        """Often the same as last time, because that is where a stale cursor points."""
        if self.choices.chance(0.7):
            self._recent_bit = self.bits.bit()
        return self._recent_bit

    def operands(self, op: Op, aliasing: float) -> list[int]:
        """Vectors for a step, which may repeat with the probability `aliasing`."""
        count = KINDS[op].operands
        first = self.choices.below(self.vectors)
        if count > 1 and "aliased" in self.options.features and self.choices.chance(aliasing):
            return [(first + self.choices.below(2)) % self.vectors for _ in range(count)]
        direction = self.choices.pick((1, -1)) if count > 1 else 1
        return [(first + direction * place) % self.vectors for place in range(count)]

    def step(self, op: Op, a: int, b: int = UNUSED, c: int = UNUSED) -> None:
        """One step on the given vectors, with its other fields chosen here."""
        if op not in self._ops or (op == "move_assign" and a == b and not self.options.exact):
            return
        kind = KINDS[op]
        if kind.is_run:
            self.run(op, a, self.bits.run())
        elif kind.takes_bit:
            self.steps.append(Step(op, a, bit=self.bit()))
        else:
            changed = kind.reports_change and "changed" in self.options.features
            overload = self.choices.below(len(kind.spellings))
            self.steps.append(Step(op, a, b, c, changed=changed, overload=overload))

    def run(self, op: Op, vector: int, run: BitRun) -> None:
        """Set or reset the bits of `run`, upward or downward."""
        single: Op = "set" if op == "set_run" else "reset"
        bits = range(run.bit, run.last + 1, run.stride)
        if run.length > 1 and self.choices.chance(0.3):
            bits = bits[::-1]
        if run.length > 1 and op in self._ops:
            self.steps.append(Step(op, vector, bit=bits.start, count=run.length, stride=bits.step))
        elif single in self._ops:
            self.steps += [Step(single, vector, bit=bit) for bit in bits[:_LONGEST_SPELT_RUN]]

    def fill(self, vectors: Sequence[int]) -> None:
        """Give the vectors related contents, which differ in a bit or two as often as in many."""
        choices = self.choices
        contents = self.bits.contents()
        for place, vector in enumerate(choices.shuffled(dict.fromkeys(vectors))):
            for run in self.bits.variation(contents) if place else contents:
                self.run("set_run", vector, run)
            if choices.chance(0.4):
                self.step(choices.pick(("set", "reset")), vector)

    def probe(self, vector: int) -> None:
        """Search for a bit, which uses the cursor and moves it."""
        self.steps.append(Step(self.choices.pick(self._probes), vector, bit=self.bit()))

    def exercise(self, op: Op, operands: Sequence[int]) -> None:
        """One step, with the cursors of its operands placed before it and tried after it."""
        choices = self.choices
        for vector in operands:
            if choices.chance(0.4):
                self.step("test", vector)
        self.step(op, *operands)
        if KINDS[op].is_query:
            return
        for place, vector in enumerate(operands):
            while choices.chance(0.3 if place else 0.55):
                self.probe(vector)
        if choices.chance(self._observe_chance):
            self.observe(operands[0])

    def drain(self, vector: int) -> None:
        """Reset every pooled bit in one element, which is likely to erase it."""
        index = self.bit() // self.element_size
        for bit in dict.fromkeys(self.bits.pool):
            if bit // self.element_size == index:
                self.run("reset_run", vector, BitRun(bit))

    def observe(self, vector: int) -> None:
        """Read all of a vector."""
        if self._summaries:
            self.steps.append(Step(self.choices.pick(self._summaries), vector))
        if "iterate" in self._ops:
            self.steps.append(Step("iterate", vector))
        elif "test" in self._ops:
            self.steps += [Step("test", vector, bit=bit) for bit in dict.fromkeys(self.bits.pool)]
        else:
            for op in self.options.ops:
                if KINDS[op].is_query:
                    self.step(op, *(vector, (vector + 1) % self.vectors)[: KINDS[op].operands])

    def finish(self) -> Program:
        for vector in range(self.vectors):
            self.observe(vector)
        return self.program()
