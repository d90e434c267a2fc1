"""Running a new program, to remove the flags that would give poison on its inputs.

Flags are written at random. Those that are left after the runs hold on every input, without the
program having been shaped to make them obvious.
"""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Final

from llconform.reference.ir.execution import POISON, RULES, Argument, Behaviour, Datum, Unknown, run
from llconform.reference.ir.execution.machine import Frame, Rule
from llconform.reference.ir.execution.values import scalars
from llconform.reference.ir.model import NO_FLAGS, FloatType, Instruction, Value
from llconform.reference.ir.model.opcodes import OPCODES
from llconform.strategies.programs.annotations import Observer
from llconform.strategies.programs.builder import ProgramBuilder

_WITH_FLAGS: Final = [name for name, row in OPCODES.items() if row.flags and name in RULES]


def _pruning(rule: Rule, may_be_poison: Collection[Value]) -> Rule:
    def apply(frame: Frame, op: Instruction, *operands: Datum) -> Datum:
        result = rule(frame, op, *operands)
        if not op.flags or not isinstance(op, Instruction) or op in may_be_poison:
            return result
        if any(part is POISON or isinstance(part, Unknown) for part in scalars(result)):
            op.flags = NO_FLAGS
            return rule(frame, op, *operands)
        return result

    return apply


def _add_fast_math(b: ProgramBuilder) -> None:
    for op in b.choices.each(b.module.instructions()):
        if op.opcode in ("select", "phi", "call") and isinstance(op.type.scalar, FloatType):
            op.flags |= b.flags(op.opcode)


def run_and_prune_flags(b: ProgramBuilder, inputs: Sequence[Sequence[Argument]]) -> list[Behaviour]:
    """The behaviour on each input. Flags are removed from the module on the way.

    A wide program also gains attributes and metadata that hold on these inputs.
    """
    rules = {**RULES, **{name: _pruning(RULES[name], b.may_be_poison) for name in _WITH_FLAGS}}
    observer = Observer()
    if b.is_wide:
        _add_fast_math(b)
        rules |= {name: observer.watching(rules[name]) for name in ("load", "call")}
    # While Hypothesis shrinks, the inputs are mostly equal.
    run_entry = partial(run, b.module, b.options.entry, version=b.version)
    behaviours = {each: run_entry(each, rules=rules) for each in dict.fromkeys(map(tuple, inputs))}
    if b.is_wide:
        observer.annotate(b, b.pick((0.1, 0.3, 0.7)))
        # Verdicts rest on these runs. In the first, a call that lost its flags was made twice, and
        # a new `noundef` may now meet the poison of a guessed `range`.
        behaviours = {each: run_entry(each) for each in behaviours}
    return [behaviours[tuple(each)] for each in inputs]
