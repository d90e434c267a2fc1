"""Changing which code runs, and what is known where it does."""

from typing import cast

from llconform.reference.ir.model import (
    I1,
    VOID,
    Block,
    Branch,
    CondBranch,
    ConstantInt,
    Instruction,
    IntType,
    ModelError,
    Select,
    Switch,
    Terminator,
    Unreachable,
    Value,
)
from llconform.reference.ir.model.cloning import clone_instruction
from llconform.reference.ir.verifier.dominance import Dominance
from llconform.strategies.mutation import regions
from llconform.strategies.mutation.editor import Editor
from llconform.strategies.mutation.operators.table import has_number, operator, replace_result


@operator(3)
def assume(e: Editor) -> None:
    e.move_to(e.pick(Instruction))
    e.intrinsic("assume", regions.any_condition(e), result=VOID)


@operator(4)
def guard(e: Editor) -> None:
    """An instruction runs only under a condition, and a pass may move it back or learn from it."""
    op = e.pick(
        Instruction, lambda op: op.opcode not in ("phi", "alloca", "landingpad") and op.next
    )
    uses = op.uses
    e.move_to(cast(Instruction, op.next))
    e.scope = [each for each in e.scope if each is not op]
    test = regions.any_condition(e)
    other = e.operand(op.type) if uses else test

    def moved() -> Value:
        op.move_before(e.place)
        return op if uses else test

    def twin() -> Value:
        copy = e.flagged(clone_instruction(op, op.operands.copy()))
        return copy if uses else test

    joined = regions.branch(e, test, moved, twin if e.choices.chance(0.3) else other)
    for user, index in uses:
        user.set_operand(index, joined)
    if not uses:
        cast(Instruction, joined).erase()


@operator(2)
def select_by_branch(e: Editor) -> None:
    op = e.pick(Select, lambda op: op.condition.type is I1)
    test, a, b = op.operands
    other = (lambda: b) if e.choices.chance(0.5) else b
    replace_result(e, op, lambda: regions.branch(e, test, lambda: a, other))


@operator(1)
def select_by_switch(e: Editor) -> None:
    op = e.pick(Instruction, lambda op: has_number(op) and isinstance(op.type, IntType))
    replace_result(e, op, lambda: regions.switch(e, op, lambda: e.operand(op.type)))


@operator(2)
def swap_successors(e: Editor) -> None:
    op = e.pick(CondBranch)
    op.if_true, op.if_false = op.if_false, op.if_true


@operator(3)
def change_condition(e: Editor) -> None:
    """Tests often branch on `undef` or a constant, and so show little when they are run."""
    op = e.pick(CondBranch)
    e.move_to(op)
    op.condition = regions.any_condition(e)


@operator(3)
def change_case(e: Editor) -> None:
    op = e.pick(Switch, lambda op: op.cases)
    index = e.choices.below(len(op.cases))
    old, target = op.cases[index]
    new = cast(ConstantInt, e.constants.near(old))
    if any(new is each for each, _ in op.cases):
        raise ModelError("the case is there already")
    if e.choices.chance(0.5):
        op.set_operand(2 + 2 * index, new)
    else:
        op.add_case(new, target)
        for phi in target.phis:
            phi.add_incoming(phi.value_for(cast(Block, op.parent)), cast(Block, op.parent))


def _has_plain_edges(op: Terminator) -> bool:
    return isinstance(op, Branch | CondBranch | Switch)


def _redirect(op: Terminator, index: int, target: Block) -> None:
    for phi in op.successors[index].phis:
        phi.remove_incoming(phi.blocks.index(cast(Block, op.parent)))
        if not phi.operands:
            raise ModelError("the phi would be empty")
    op.set_successor(index, target)


@operator(2)
def redirect_edge(e: Editor) -> None:
    """It may leave a use that its definition no longer dominates."""
    op = e.pick(Terminator, lambda op: _has_plain_edges(op) and len(op.successors) > 1)
    block, index = cast(Block, op.parent), e.choices.below(len(op.successors))
    target = e.one_of(e.function.blocks[1:])
    if len(op.successors[index].predecessors) < 2 or target is op.successors[index]:
        raise ModelError("the old target would be dead")
    e.move_to(op)
    for phi in target.phis:
        is_known = block in phi.blocks
        phi.add_incoming(phi.value_for(block) if is_known else e.operand(phi.type), block)
    _redirect(op, index, target)


@operator(1)
def make_edge_unreachable(e: Editor) -> None:
    op = e.pick(Terminator, lambda op: _has_plain_edges(op) and len(op.successors) > 1)
    index = e.choices.below(len(op.successors))
    if len(op.successors[index].predecessors) < 2:
        raise ModelError("the old target would be dead")
    target = e.function.append(Block())
    target.append(Unreachable())
    _redirect(op, index, target)


def latches(e: Editor) -> list[Instruction]:
    if e.function.first is e.function.last:
        return []
    dominance = Dominance(e.function)
    return [
        block.last
        for block in e.function
        if block.last
        and not dominance.is_dead(block)
        and any(dominance.dominates(each, block) for each in block.successors)
    ]


@operator(2)
def hint_loop(e: Editor) -> None:
    regions.add_loop_hints(e.choices, e.one_of(latches(e)))


@operator(4)
def shorten_loop(e: Editor) -> None:
    """Tests count to a thousand, which is long to run and hides the ends of a vector loop."""
    tests = (op.condition for op in latches(e) if isinstance(op, CondBranch))
    test = e.one_of([each for each in tests if getattr(each, "opcode", "") == "icmp"])
    bound = cast(Instruction, test).operands[1]
    if not isinstance(bound.type, IntType):
        raise ModelError("it counts in pointers")
    is_fixed = e.choices.chance(0.6)
    new = ConstantInt(bound.type, e.choices.between(1, 20)) if is_fixed else e.parameter(bound.type)
    cast(Instruction, test).set_operand(1, new)
