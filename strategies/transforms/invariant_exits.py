"""Further ways out of a loop, on conditions that do not change in it.

Such an exit stands at the start of a block of a loop, and returns from the function at once. It
only ever cuts a run short, so a program that was defined stays so.
"""

from typing import cast

from llconform.reference.ir.model import (
    BinaryOp,
    Block,
    Compare,
    CondBranch,
    ConstantInt,
    Function,
    Instruction,
    IntType,
    Phi,
    Return,
    Switch,
    Value,
)
from llconform.reference.ir.transforms import Flow
from llconform.strategies.choices import Choices


def add_invariant_exits(
    choices: Choices, function: Function, *, at_header: float, switches: bool
) -> None:
    """The first parameter of `function` must be an integer of the type that it returns."""
    flow, result = Flow(function), None
    for _ in choices.repeat(1, 2) if flow.loops else ():
        loop = choices.pick(flow.loops)
        block = flow.header(loop) if choices.chance(at_header) else choices.pick(flow.members(loop))
        if result is None or choices.chance(0.5):
            exit = function.append(Block("out"))
            result = exit.append(Phi(function.value_type.result, name="early"))
            exit.append(Return(result))
        _InvariantExit(choices, function, block, result).build(switches and choices.chance(0.3))


class _InvariantExit:
    def __init__(self, choices: Choices, function: Function, block: Block, result: Phi) -> None:
        self._choices = choices
        self._function = function
        self._block = block
        self._result = result
        self._key = function.arguments[0]
        self._varying = [phi for phi in block.phis if phi.type is self._key.type]

    def build(self, as_switch: bool) -> None:
        choices, block, exit = self._choices, self._block, cast(Block, self._result.parent)
        rest = self._split()
        if as_switch:
            default = choices.pick((rest, rest, exit))
            targets = choices.shuffled([rest, exit, choices.pick((rest, exit))])
            cases = [(self._number(number), target) for number, target in enumerate(targets)]
            block.append(Switch(self._selector(), default, cases))
        elif choices.chance(0.5):
            block.append(CondBranch(self._condition("eq", "or"), exit, rest))
        else:
            block.append(CondBranch(self._condition("ne", "and"), rest, exit))
        values: list[Value] = [self._key, self._number(choices.below(100))]
        value = choices.pick(self._varying if self._varying and choices.chance(0.15) else values)
        for _ in range(block.successors.count(exit)):
            self._result.add_incoming(value, block)

    def _split(self) -> Block:
        """Leave the block nothing but its phis. The result has the rest."""
        block, rest = self._block, self._function.insert(Block("on"), self._block.next)
        for instruction in block.instructions:
            if not isinstance(instruction, Phi):
                instruction.move_to(rest)
        for phi in (phi for successor in rest.successors for phi in successor.phis):
            phi.blocks[:] = [rest if source is block else source for source in phi.blocks]
        return rest

    def _number(self, number: int) -> ConstantInt:
        return ConstantInt(cast(IntType, self._key.type), number)

    def _before_loops(self, instruction: Instruction) -> Value:
        return self._function.entry.insert(instruction, self._function.entry.last)

    def _selector(self) -> Value:
        return self._before_loops(BinaryOp("and", self._key, self._number(3)))

    def _condition(self, predicate: str, junction: str) -> Value:
        """Now and then only a part of it is invariant."""
        number = self._number(self._choices.below(4))
        invariant = self._before_loops(Compare("icmp", predicate, self._selector(), number))
        if not self._varying or not self._choices.chance(0.25):
            return invariant
        varying = Compare("icmp", predicate, self._choices.pick(self._varying), number)
        return self._block.append(BinaryOp(junction, invariant, self._block.append(varying)))
