"""Induction variables that end a loop after a few rounds."""

from typing import Final

from llconform.reference.ir.model import IntType, Phi, Value
from llconform.strategies.programs.builder import ProgramBuilder
from llconform.strategies.programs.type_pool import USUAL_INTEGERS

_INVERSE: Final = {"ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}


class InductionVariable:
    """Goes from `start` by `step` until it meets `limit`.

    It is made, and its limit computed, in a block that dominates the loop.
    """

    def __init__(self, b: ProgramBuilder, most_rounds: int) -> None:
        choices = b.choices
        type = choices.pick([each for each in b.types.integers if each in USUAL_INTEGERS])
        self._b = b
        self.phi = Phi(type, name="i")
        self.step = choices.pick((1, 1, 1, 1, -1, -1, 2, 3, -2, 4))
        #: Whether the test is on the value for the next round.
        self.tests_next = choices.chance(0.5)
        self._reading = choices.pick(("s", "u", ""))
        self._inclusive = bool(self._reading) and choices.chance(0.25)

        is_constant = not choices.chance(0.6)
        rounds = choices.between(1, most_rounds) if is_constant else most_rounds
        first = self._first(type, abs(self.step) * (rounds + 2))
        floats = not self._reading and choices.chance(0.3)
        self.start: Value = b.value(type) if floats else b.number(type, first)
        if is_constant and not floats:
            self._limit: Value = b.number(type, first + self.step * rounds)
        else:
            self._limit = self._computed_limit(type, rounds)
        if not floats and first == 0 and self.step > 0:
            self.ceiling: int | None = self.step * (rounds + self._inclusive)
        else:
            self.ceiling = None

    def _first(self, type: IntType, span: int) -> int:
        """A start from which `span` does not cross the end of the range that the test reads."""
        least = -1 << (type.bits - 1) if self._reading == "s" else 0
        most = least + (1 << type.bits) - 1
        low = self._b.pick((0, 0, 0, 1, least, most - span, max(least, -span // 2)))
        if not self._reading and self._b.chance(0.3):
            low = self._b.pick((0, 1 << (type.bits - 1))) - span // 2
        return low if self.step > 0 else low + span

    def _computed_limit(self, type: IntType, rounds: int) -> Value:
        b = self._b
        # A test for equality on the next value would miss a limit of no rounds.
        at_least_one = self.tests_next and not self._reading
        distance = b.below(type, rounds + 1 - at_least_one)
        if at_least_one:
            distance = b.binary("add", distance, 1, b.flags("add"))
        if self.step != 1:
            distance = b.binary("mul", distance, self.step)
        is_zero = self.start is b.number(type, 0)
        return distance if is_zero else b.binary("add", distance, self.start)

    def advance(self) -> Value:
        return self._b.binary("add", self.phi, self.step, self._b.flags("add", 0.5))

    def test(self, value: Value, *, stays_if: bool) -> Value:
        """A condition that has the value `stays_if` while the loop is to go on."""
        relation = ("l" if self.step > 0 else "g") + ("e" if self._inclusive else "t")
        relation = relation if self._reading else "ne"
        predicate = self._reading + (relation if stays_if else _INVERSE[relation])
        return self._b.icmp(predicate, value, self._limit)
