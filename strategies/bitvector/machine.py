"""A Hypothesis state machine that checks a bit vector class against `set`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from hypothesis.strategies import SearchStrategy, runner, sampled_from

from llconform.cases.bitvector import Step
from llconform.cases.bitvector.method_calls import CALLS, perform
from llconform.cases.bitvector.program import ELEMENT_SIZES, FEATURES
from llconform.cases.bitvector.set_model import SetModel, agrees
from llconform.reference.bitvector import MAX_BIT, SparseBitVector
from llconform.strategies.bitvector.generators import start
from llconform.strategies.bitvector.writer import Options, Writer
from llconform.strategies.choices import Choices, strategy

_VECTORS = 3


def _steps(write: Callable[[Writer], None]) -> SearchStrategy[list[Step]]:
    """Rules take concrete steps, so a failure prints as a test that runs by itself."""

    def generate(machine: "BitVectorMachine", choices: Choices) -> list[Step]:
        writer = start(choices, machine._options, vectors=_VECTORS)
        if machine._bits_used:
            # Mostly old bits, as new ones would rarely meet them.
            writer.bits.pool[1:] = machine._bits_used
        write(writer)
        return writer.steps

    return runner().flatmap(lambda machine: strategy(lambda choices: generate(machine, choices)))


def _fill(writer: Writer) -> None:
    writer.fill(range(_VECTORS))


def _operate(writer: Writer) -> None:
    for _ in writer.choices.repeat(1, 6):
        op = writer.choices.pick(writer.options.ops)
        writer.exercise(op, writer.operands(op, aliasing=0.2))


def _observe(writer: Writer) -> None:
    writer.observe(writer.choices.below(_VECTORS))


def _defines(vector: object, method: str) -> bool:
    # Not `hasattr`: every class has `__eq__` from `object`, and `__or__` from its metaclass.
    return any(vars(ancestor).get(method) for ancestor in type(vector).__mro__[:-1])


class BitVectorMachine(RuleBasedStateMachine):
    """Drives three vectors and three sets alike, and compares every result.

    To test your own class, subclass this and override `new_vector`. The class needs `set` and a
    method that reads. Whichever other methods of `SparseBitVector` it has are tested too, and its
    `check_invariants`, if any, is called after each rule.
    """

    element_sizes: Sequence[int] = ELEMENT_SIZES
    max_bit: int = MAX_BIT
    #: Features to leave out although their methods exist, such as `changed` or `aliased`.
    lacks: Sequence[str] = ()

    def new_vector(self, element_size: int) -> Any:
        """An empty vector of the class under test."""
        return SparseBitVector(element_size=element_size)

    def __init__(self) -> None:
        super().__init__()
        sample = self.new_vector(self.element_sizes[0])
        if not _defines(sample, "set"):
            raise TypeError(f"{type(sample).__name__} has no method `set`")
        missing = [op for op, call in CALLS.items() if not _defines(sample, call.method)]
        self._options = Options.checked(
            FEATURES, [*missing, *self.lacks], self.max_bit, self.element_sizes
        )
        self._vectors: list[Any] = []
        self._model = SetModel(_VECTORS)
        self._bits_used: dict[int, None] = {}

    @initialize(element_size=runner().flatmap(lambda machine: sampled_from(machine.element_sizes)))
    def create(self, element_size: int) -> None:
        self._options = replace(self._options, element_sizes=(element_size,))
        self._vectors = [self.new_vector(element_size) for _ in range(_VECTORS)]

    @rule(steps=_steps(_operate) | _steps(_observe) | _steps(_fill))
    def perform(self, steps: list[Step]) -> None:
        for step in steps:
            actual, modelled = perform(self._vectors, step), self._model.perform(step)
            assert agrees(step, actual, modelled), (
                f"{step.show()} gave {actual!r}, but a set gives {modelled!r}"
            )
            if step.bits:
                self._bits_used |= dict.fromkeys((step.bits[0], step.bits[-1]))

    @invariant()
    def structure_is_sound(self) -> None:
        for vector in self._vectors:
            if hasattr(vector, "check_invariants"):
                vector.check_invariants()
