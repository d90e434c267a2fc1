"""Where a target first parts from its source, in words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from llconform.reference.ir.execution.behaviour import Ending, Trace
from llconform.reference.ir.execution.choices import Picker
from llconform.reference.ir.execution.display import shown
from llconform.reference.ir.execution.machine import Frame, Machine
from llconform.reference.ir.execution.matching import Matcher, Verdict, worst
from llconform.reference.ir.execution.program import Rule
from llconform.reference.ir.execution.refinement import compare
from llconform.reference.ir.execution.runs import Runs, execute
from llconform.reference.ir.execution.values import POISON, Datum, scalars
from llconform.reference.ir.model import (
    VOID,
    CallBase,
    Instruction,
    Load,
    Phi,
)


@dataclass(frozen=True, slots=True)
class Explanation:
    #: How each side ends.
    source: str
    target: str
    #: The first value of the target that the source has by the same name, and that differs.
    first_difference: str = ""
    #: The instruction at which the target became undefined, or its poison was made.
    cause: str = ""


class _Step(NamedTuple):
    op: Instruction
    operands: Sequence[Datum]
    value: Datum


class _Recording(NamedTuple):
    trace: Trace
    steps: list[_Step]
    stopped_at: _Step | None


def explain(source: Runs, target: Runs) -> Explanation:
    old = _record(source)
    before = source.behaviour()
    source.world.is_settled = True
    wrong = (each for each in target.few.behaviours if compare(each, before).verdict is Verdict.NO)
    new = _record(target, next((each.picks for each in wrong), ()))
    return Explanation(_ending(old), _ending(new), _first_difference(new, old), _cause(new, old))


def _record(runs: Runs, picks: Sequence[int] = ()) -> _Recording:
    """Choices stay open if the run can do without them, and otherwise follow `picks`."""
    steps: list[_Step] = []

    def recording(rule: Rule) -> Rule:
        def apply(frame: Frame, op: Instruction, *operands: Datum) -> Datum:
            value = rule(frame, op, *operands)
            if isinstance(op, Instruction) and op.parent is not None:
                if steps and steps[-1].op is op and isinstance(op, CallBase):
                    steps.pop()
                steps.append(_Step(op, operands, value))
            return value

        return apply

    rules = {name: recording(rule) for name, rule in runs.program.rules.items()}
    program = replace(runs.program, rules=rules)
    machine = Machine(program, runs.world, runs.fuel)
    trace = execute(machine, runs.arguments)
    if trace.ending is Ending.UNDECIDED or machine.forks:
        steps.clear()
        machine = Machine(program, runs.world, runs.fuel, picker=Picker(picks))
        trace = execute(machine, runs.arguments)
    frame = machine.frames[-1] if machine.frames else None
    stopped_at = None
    if frame is not None and frame.at is not None:
        stopped_at = _Step(frame.at, [frame.get(each, ()) for each in frame.at.operands], ())
    return _Recording(trace, steps, stopped_at)


def _ending(run: _Recording) -> str:
    trace = run.trace
    if trace.ending is Ending.RETURNED:
        return "returns" + (
            "" if trace.result_type is VOID else f" {shown(trace.result_type, trace.result)}"
        )
    prefix = {Ending.UNDEFINED: "undefined behaviour: ", Ending.UNDECIDED: "undecided: "}
    return prefix.get(trace.ending, "") + trace.reason


def _name(op: Instruction) -> str:
    words = [op.opcode, *sorted(op.flags), getattr(op, "predicate", "")]
    if isinstance(op, CallBase) and (callee := getattr(op.callee, "name", "")):
        words.append(f"@{callee}")
    text = " ".join(filter(None, words))
    where = f" in @{op.function.name}" if op.function is not None else ""
    return (f"`%{op.name} = {text}`" if op.name else f"`{text}`") + where


def _described(step: _Step) -> str:
    op = step.op
    if isinstance(op, Phi):
        return _name(op)
    operands = op.arguments if isinstance(op, CallBase) else op.operands
    pairs = zip(operands, step.operands, strict=False)
    values = ", ".join(shown(each.type, value) for each, value in pairs if value != ())
    return _name(op) + (f", on {values}" if values else "")


def _by_name(run: _Recording) -> dict[tuple[str, str, int], _Step]:
    """The named values, each with its function and how often it was computed before."""
    counts: Counter[Instruction] = Counter()
    found = {}
    for step in run.steps:
        function = step.op.function
        if step.op.name and function is not None:
            owner = "" if function is run.steps[-1].op.function else function.name
            found[owner, step.op.name, counts[step.op]] = step
            counts[step.op] += 1
    return found


def _first_difference(new: _Recording, old: _Recording) -> str:
    earlier = _by_name(old)
    for key, step in _by_name(new).items():
        before, type = earlier.get(key), step.op.type
        if before is None or before.op.type is not type:
            continue
        if worst(Matcher().values("", "", step.value, before.value)).verdict is Verdict.NO:
            return (
                f"%{step.op.name} is {shown(type, step.value)}, and was {shown(type, before.value)}"
            )
    return ""


def _is_poison(value: Datum) -> bool:
    return POISON in scalars(value)


def _cause(new: _Recording, old: _Recording) -> str:
    stopped = new.stopped_at if new.trace.ending is not Ending.RETURNED else None
    parts = [f"it stops at {_described(stopped)}"] if stopped else []
    made_before = {(step.op.name, step.op.opcode) for step in old.steps if _is_poison(step.value)}
    origins = [
        step
        for step in new.steps
        if _is_poison(step.value) and not _is_poison(tuple(step.operands))
    ]
    origins.sort(key=lambda step: (step.op.name, step.op.opcode) in made_before)
    is_seen = POISON in new.trace.observations() or (
        stopped and _is_poison(tuple(stopped.operands))
    )
    is_stored = any(POISON in data for data in new.trace.view.values())
    if origins and (is_seen or is_stored):
        parts.append(f"poison comes from {_described(origins[0])}: {_why_poison(origins[0].op)}")
    return "; ".join(parts)


def _why_poison(op: Instruction) -> str:
    if op.flags:
        return f"the operands break {' or '.join(sorted(op.flags))}, or are out of range"
    if isinstance(op, Load):
        return "the memory holds poison, or the load breaks its metadata or an attribute"
    if isinstance(op, CallBase):
        return "the callee gives poison, or an attribute of the call is broken"
    return "an operand is out of range"
