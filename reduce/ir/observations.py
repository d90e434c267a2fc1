"""The values that a run of a program computes, from which simpler programs can be made."""

from collections import defaultdict
from typing import Final, NamedTuple, cast

from llconform.cases.exec.values import AnyInput, arguments_of, environment_of
from llconform.reference.ir.execution import RULES, Datum, run
from llconform.reference.ir.execution.machine import Frame, Rule
from llconform.reference.ir.execution.values import scalars
from llconform.reference.ir.model import (
    Argument,
    ConstantInt,
    Function,
    Instruction,
    Named,
    Type,
    Value,
)

_MOST_SAMPLES: Final = 6


class Sample(NamedTuple):
    operands: tuple[Datum, ...]
    result: Datum


def is_number(type: Type, value: Datum) -> bool:
    """Whether it is a scalar or vector whose bits are all known."""
    return type.primitive_bits > 0 and all(isinstance(part, int) for part in scalars(value))


class Observations:
    """By id, so they hold for clones too. Without an input there are none."""

    def __init__(self, entry: Function | None, input: AnyInput | None, version: int) -> None:
        #: The first and the last few different executions of each instruction.
        self.samples: dict[int, list[Sample]] = defaultdict(list)
        self._first: dict[int, Datum] = {}
        self._varying: set[int] = set()
        if entry is None or entry.parent is None or input is None:
            return
        arguments = arguments_of(input)
        for parameter, argument in zip(entry.arguments, arguments, strict=False):
            self._first[parameter.id] = cast(Datum, argument)
        rules = {name: self._recording(rule) for name, rule in RULES.items()}
        run(
            entry.parent,
            entry.name,
            arguments,
            version=version,
            rules=rules,
            environment=environment_of(input),
        )

    def _recording(self, rule: Rule) -> Rule:
        def apply(frame: Frame, op: Instruction, *operands: Datum) -> Datum:
            result = rule(frame, op, *operands)
            # Rules also serve constant expressions, and call one another.
            if isinstance(op, Instruction) and (
                op.opcode == "phi" or len(operands) == len(op.operands)
            ):
                if self._first.setdefault(op.id, result) != result:
                    self._varying.add(op.id)
                samples = self.samples[op.id]
                if (operands, result) not in samples:
                    samples.append(Sample(operands, result))
                    del samples[_MOST_SAMPLES // 2 : -_MOST_SAMPLES // 2]
            return result

        return apply

    def first(self, value: Named) -> "Datum | None":
        """The first value that it had, if that was a number."""
        found = self._first.get(value.id)
        return found if found is not None and is_number(value.type, found) else None

    def only(self, value: Value) -> "Datum | None":
        """The number that it had throughout, if there is one."""
        if isinstance(value, ConstantInt):
            return value.value
        if isinstance(value, Instruction | Argument) and value.id not in self._varying:
            return self.first(value)
        return None
