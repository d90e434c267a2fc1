"""Watching the interpreter, to learn from one input what to try next."""

from copy import copy
from typing import Any, NamedTuple

from llconform.reference.ir.execution import POISON, RULES, Pointer, Refinement
from llconform.reference.ir.execution.machine import Frame, Machine
from llconform.reference.ir.execution.program import Rule
from llconform.reference.ir.model import NO_FLAGS, Instruction
from llconform.reference.ir.model.opcodes import Family, opcodes_in
from llconform.strategies.inputs.pairs import MOST_FUEL, Pair, Trial


class Step(NamedTuple):
    """An instruction that was executed. Terminators are none."""

    frame: Frame
    op: Instruction
    operands: tuple[Any, ...]
    #: None if the run ended here. For an address that is out of bounds, where it would have been.
    result: Any


class Observation(NamedTuple):
    refinement: Refinement
    #: The first run of each side. A call comes after the steps of its callee.
    source: list[Step]
    target: list[Step]
    #: The instructions in all runs.
    work: int


class Tracer:
    def __init__(self, pair: Pair, fuel: int = MOST_FUEL) -> None:
        self._pair, self.fuel = pair, fuel
        self._runs: dict[Machine, list[Step]] = {}
        opcodes = set(opcodes_in(*(each for each in Family if each is not Family.TERMINATOR)))
        rules = {
            name: self._watched(rule) if name in opcodes else rule for name, rule in RULES.items()
        }
        self._comparison = pair.compared(fuel, rules)

    def _watched(self, rule: Rule) -> Rule:
        runs, new_step = self._runs, tuple.__new__

        def watched(frame: Frame, op: Any, *operands: Any) -> Any:
            seen = None
            try:
                result = seen = rule(frame, op, *operands)
                if seen is POISON and op.opcode == "getelementptr":
                    seen = _unchecked(rule, frame, op, operands)
                return result
            finally:
                # Constant expressions, and the parts of an intrinsic, are in no block.
                if getattr(op, "parent", None) is not None:
                    step = new_step(Step, (frame, op, operands, seen))
                    runs.setdefault(frame.machine, []).append(step)

        return watched

    def observe(self, trial: Trial) -> Observation:
        self._runs.clear()
        refinement = self._comparison.judge(trial.arguments, trial.environment)
        runs = list(self._runs.values())

        def first_of(function: object) -> list[Step]:
            return next((run for run in runs if any(s.frame.function is function for s in run)), [])

        source, target = self._pair.source, self._pair.target
        of_target = [] if target is source else first_of(target)
        return Observation(refinement, first_of(source), of_target, sum(map(len, runs)))


def _unchecked(rule: Rule, frame: Frame, op: Instruction, operands: tuple[Any, ...]) -> Any:
    if not (op.flags and isinstance(operands[0], Pointer)):
        return POISON
    plain = copy(op)
    plain.flags = NO_FLAGS
    return rule(frame, plain, *operands)
