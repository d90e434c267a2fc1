"""Branches, switches and loops that are written at one place, and give a value after it."""

from collections.abc import Callable, Sequence
from typing import Final, cast

from llconform.reference.ir.model import (
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    I32,
    TRUE,
    Block,
    Branch,
    CondBranch,
    ConstantInt,
    Instruction,
    IntType,
    MDString,
    MDTuple,
    Phi,
    PointerType,
    Switch,
    Unreachable,
    Value,
    ValueAsMetadata,
)
from llconform.strategies.choices import Choices
from llconform.strategies.mutation.editor import Editor
from llconform.strategies.peepholes.expressions import condition

#: Writes one arm, and gives what it brings to the join.
Arm = Callable[[], Value]
_FLOATS: Final = (HALF, FLOAT, DOUBLE)


def any_condition(e: Editor) -> Value:
    """An `i1` about some scalar in scope, more often a recent one."""
    found = [x for x in e.scope if isinstance(x.type, IntType | PointerType) or x.type in _FLOATS]
    if not found:
        return e.value(I1)
    return condition(e, e.choices.pick(found[-3:] if e.choices.chance(0.5) else found))


def _join(e: Editor, incoming: Sequence[tuple[Value, Block]]) -> Value:
    phi = e.block.insert(Phi(incoming[0][0].type, incoming), e.block.first)
    e.scope.append(phi)
    return phi


def _arm(e: Editor, arm: Arm) -> tuple[Block, tuple[Value, Block]]:
    block = e.new_block()
    with e.inside(block, e.block):
        return block, (arm(), e.block)


def branch(e: Editor, test: Value, if_true: Arm, if_false: Arm | Value) -> Value:
    """A diamond, or a triangle if one arm is just a value."""
    head = e.split()
    end = head.append(CondBranch(test, e.block, e.block))
    end.if_true, first = _arm(e, if_true)
    if isinstance(if_false, Value):
        return _join(e, [first, (if_false, head)])
    end.if_false, second = _arm(e, if_false)
    return _join(e, [first, second])


def switch(e: Editor, x: Value, arm: Arm) -> Value:
    """Its cases are mostly dense, and some share a block or lead straight to the join."""
    choices, type = e.choices, cast(IntType, x.type)
    direct = e.operand(x.type)
    head = e.split()
    end = head.append(Switch(x, e.block))
    arms = [_arm(e, arm) for _ in choices.repeat(1, 4)]
    incoming = [each for _, each in arms]
    start, step = (
        choices.pick((0, 0, e.constants.integer(type.bits))),
        choices.pick((1, 1, 1, 2, 4)),
    )
    numbers = [start + step * at for at in range(len(arms) + choices.below(3))]
    numbers += [e.constants.integer(type.bits)] * choices.chance(0.3)
    targets = [block for block, _ in arms]
    for at, number in enumerate(dict.fromkeys(ConstantInt(type, each) for each in numbers)):
        end.add_case(number, targets[at] if at < len(arms) else choices.pick([*targets, e.block]))
    if choices.chance(0.25):
        end.default = e.new_block()
        end.default.append(Unreachable())
    incoming += [(direct, head)] * end.successors.count(e.block)
    return _join(e, incoming)


class Loop:
    """Entered once it is made. Write its body, and then `close` it."""

    def __init__(self, e: Editor) -> None:
        self._e = e
        self._preheader = e.split()
        self._header = e.block
        self._preheader.append(Branch(self._header))
        self._next: dict[Phi, Value] = {}
        self._exit = Block()

    def variable(self, start: Value) -> Phi:
        """`start` has to be defined before the loop."""
        phi = self._header.insert(Phi(start.type, [(start, self._preheader)]), self._header.first)
        self._e.scope.append(phi)
        self._next[phi] = phi
        return phi

    def assign(self, variable: Phi, value: Value) -> None:
        self._next[variable] = value

    def leave_unless(self, test: Value) -> None:
        """Of the loop's values, only those before the first such exit may be used after it."""
        self._e.split().append(CondBranch(test, self._e.block, self._exit))

    def close(self, goes_on: Value | None, *, if_false: bool = False) -> Instruction:
        """Gives the branch back."""
        e = self._e
        latch = e.split()
        e.function.insert(self._exit, e.block).append(Branch(e.block))
        for phi, value in self._next.items():
            phi.add_incoming(value, latch)
        if goes_on is None:
            return latch.append(Branch(self._header))
        targets = (self._exit, self._header) if if_false else (self._header, self._exit)
        return latch.append(CondBranch(goes_on, *targets))


def add_loop_hints(choices: Choices, latch: Instruction, width: int = 0) -> None:
    """A forced width makes the vectoriser act whatever the target's costs."""
    hints = {
        "vectorize.width": ConstantInt(I32, width or choices.pick((2, 4, 2, 4, 8, 1))),
        "vectorize.enable": TRUE,
        "interleave.count": ConstantInt(I32, choices.pick((1, 1, 1, 2, 2, 3))),
    }
    if choices.chance(0.25):
        hints["vectorize.predicate.enable"] = TRUE
    if choices.chance(0.3):
        hints["unroll.count"] = ConstantInt(I32, choices.pick((2, 3, 4)))
    if choices.chance(0.2):
        hints["distribute.enable"] = TRUE
    node = latch.attachments["llvm.loop"] = MDTuple(distinct=True)
    node.operands = [node]
    for name, value in hints.items():
        node.operands.append(MDTuple([MDString(f"llvm.loop.{name}"), ValueAsMetadata(value)]))
