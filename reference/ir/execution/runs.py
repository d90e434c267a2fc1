"""The runs of one function on one input: along every path, and under particular choices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Final, NamedTuple

from llconform.reference.ir.execution.activation import activate
from llconform.reference.ir.execution.behaviour import Behaviour, Ending, Trace
from llconform.reference.ir.execution.choices import MOST_OPTIONS, Picker
from llconform.reference.ir.execution.inputs import Argument
from llconform.reference.ir.execution.machine import Machine
from llconform.reference.ir.execution.outside.reach import final_view
from llconform.reference.ir.execution.outside.world import World
from llconform.reference.ir.execution.program import Program
from llconform.reference.ir.execution.startup import InputError, start, unnamed_arguments
from llconform.reference.ir.execution.stops import (
    EndlessLoop,
    Escape,
    Exhausted,
    Halt,
    Stop,
    Undecided,
    UndefinedBehaviour,
    Unwind,
)

MOST_PATHS: Final = 16
_FEW: Final = 16
#: The option that a sample takes at its first choice, and how it moves on at each further one.
_SAMPLES: Final = ((1, 0), (0, 1), (2, 0), (3, 0), (1, 1))
_ENDINGS: Final = {
    UndefinedBehaviour: Ending.UNDEFINED,
    Halt: Ending.HALTED,
    EndlessLoop: Ending.HALTED,
    Unwind: Ending.UNWOUND,
    Escape: Ending.UNWOUND,
}


class Witnesses(NamedTuple):
    """Behaviours under particular choices, each of which can certainly happen."""

    behaviours: Sequence[Behaviour]
    #: Every execution is one of theirs.
    is_exhaustive: bool


@dataclass(eq=False)
class Runs:
    program: Program
    arguments: Sequence[Argument]
    world: World
    fuel: int

    def behaviour(self) -> Behaviour:
        """All that it can do, with what is left to choice as unknown values."""
        return Behaviour(self._explore(None), self)

    def in_world(self, world: World) -> Behaviour:
        return replace(self, world=world).behaviour()

    def witness(self, picker: Picker) -> Behaviour:
        traces = self._explore(picker)
        return Behaviour(traces, picks=tuple(option for option, _ in picker.made))

    @cached_property
    def few(self) -> Witnesses:
        """All of them if there are few, and otherwise a sample."""
        first, picker = self._first
        counts = [count for _, count in picker.made]
        if not picker.is_partial and prod(counts[: _FEW + 1]) <= _FEW and len(counts) <= _FEW:
            return self._enumerated(_FEW)
        seen, found = {(0,) * len(counts)}, [first]
        for start_at, step in _SAMPLES:
            picks = tuple((start_at + turn * step) % count for turn, count in enumerate(counts))
            if picks not in seen:
                seen.add(picks)
                found.append(self.witness(Picker(start=start_at, step=step)))
        return Witnesses(found, is_exhaustive=False)

    @cached_property
    def many(self) -> Witnesses:
        """All of them, if that is more than `few` and still affordable."""
        first, picker = self._first
        counts = [count for _, count in picker.made]
        is_cheap = len(counts) <= _FEW and prod(counts) * first.traces[0].work <= self.fuel
        if self.few.is_exhaustive or not is_cheap or prod(counts) > MOST_OPTIONS:
            return self.few
        return self._enumerated(MOST_OPTIONS)

    @cached_property
    def _first(self) -> tuple[Behaviour, Picker]:
        picker = Picker()
        return self.witness(picker), picker

    def _enumerated(self, most: int) -> Witnesses:
        first, picker = self._first
        found, is_partial = [first], picker.is_partial
        while picks := _next_route(picker.made):
            if len(found) == most:
                return Witnesses(found, is_exhaustive=False)
            picker = Picker(picks)
            found.append(self.witness(picker))
            is_partial |= picker.is_partial
        return Witnesses(found, not is_partial)

    def _explore(self, picker: Picker | None) -> tuple[Trace, ...]:
        """A trace for each route, depth first."""
        traces: list[Trace] = []
        for machine in self._machines(picker):
            traces.append(execute(machine, self.arguments))
            if traces[-1].ending is Ending.UNDECIDED and machine.forks:
                # The other routes cannot make up for this one, so one trace stands for them all.
                return (Trace(Ending.UNDECIDED, traces[-1].reason, Undecided),)
            if len(traces) > MOST_PATHS:
                return (Trace(Ending.UNDECIDED, f"there are more than {MOST_PATHS} paths"),)
        return tuple(traces)

    def _machines(self, picker: Picker | None) -> Iterator[Machine]:
        machine = Machine(self.program, self.world, self.fuel, (), picker)
        yield machine
        while route := _next_route(machine.forks):
            if picker is not None:
                # Each route must make the same choices up to where it parts from the others.
                picker.is_partial = True
                picker.made.clear()
            machine = Machine(self.program, self.world, self.fuel, route, picker)
            yield machine


def _next_route(taken: Sequence[tuple[int, int]]) -> list[int]:
    """The ways to take after these ways out of so many; none if they were the last."""
    for depth in reversed(range(len(taken))):
        way, ways = taken[depth]
        if way + 1 < ways:
            return [*(way for way, _ in taken[:depth]), way + 1]
    return []


def execute(machine: Machine, arguments: Sequence[Argument]) -> Trace:
    try:
        values = start(machine, arguments)
        result = activate(machine, machine.program.entry, values, unnamed_arguments(machine))
        machine.trace.result = result
        machine.trace.result_type = machine.program.entry.value_type.result
    except Stop as stop:
        _stopped(machine, stop)
    except RecursionError:
        _stopped(machine, Exhausted("constants or calls are nested too deep"))
    except InputError:
        raise
    except (
        ArithmeticError,
        AssertionError,
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
    ) as error:
        # Valid IR has more forms than the rules foresee, such as intrinsics with other signatures.
        at = machine.frames[-1].at if machine.frames else None
        what = f"this form of {at.opcode}" if at else "this module"
        _stopped(machine, Undecided(f"{what} is not modelled ({error!r})"))
    trace = machine.trace
    if trace.ending in (Ending.RETURNED, Ending.UNWOUND):
        trace.view = final_view(machine, trace.result)
    return trace


def _stopped(machine: Machine, stop: Stop) -> None:
    trace = machine.trace
    trace.ending = _ENDINGS.get(type(stop), Ending.UNDECIDED)
    trace.reason, trace.stop = str(stop), type(stop)
