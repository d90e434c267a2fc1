"""Functions that are little but control flow and the values that cross it. They are never run.

So they can have what a program that must terminate cannot: endless loops, and any terminator on
any value.
"""

from collections.abc import Collection

from llconform.reference.graph import DominatorTree, Successors, reverse_postorder
from llconform.reference.ir.model import (
    I32,
    BinaryOp,
    Block,
    FunctionType,
    Module,
    Phi,
    Return,
    Unreachable,
    Value,
)
from llconform.strategies.choices import Choices
from llconform.strategies.programs import Options, terminators
from llconform.strategies.programs.builder import ProgramBuilder


def generate_cfg_only(
    choices: Choices, graph: Successors, terminators: Collection[str], version: int
) -> Module:
    """A function over the graph. A block of over two edges ends in `switch` or `indirectbr`."""
    b = ProgramBuilder(choices, Options(version=version, data_layout=""), terminators)
    b.types.word = I32
    function = b.add_function(b.options.entry, FunctionType(I32, [I32]))
    blocks = [function.append(Block(f"b{number}")) for number in range(len(graph))]
    tree, live = DominatorTree(graph), reverse_postorder(graph)
    #: What is defined on every path to the end of each block.
    known: dict[Block, list[Value]] = {}
    for number in choices.each((*live, *sorted(set(range(len(graph))).difference(live)))):
        b.block = blocks[number]
        values = known[b.block] = _inherited(b, tree, number, blocks, known)
        if tree.predecessors[number] and choices.chance(0.4):
            values.append(b.emit(Phi(I32, name=f"p{number}")))
        if choices.chance(0.6):
            operands = choices.pick(values), choices.pick(values)
            values.append(b.emit(BinaryOp("add", *operands, name=f"v{number}")))
        b.scope = {I32: tuple(reversed(values))}
        _terminate(b, choices.pick(values), [blocks[target] for target in graph[number]])
    for block in blocks:
        for phi in block.phis:
            given = {source: choices.pick(known[source]) for source in block.predecessors}
            for source in block.predecessors:
                phi.add_incoming(given[source], source)
    return b.module


def _inherited(
    b: ProgramBuilder,
    tree: DominatorTree,
    number: int,
    blocks: list[Block],
    known: dict[Block, list[Value]],
) -> list[Value]:
    """A dead block may use any value at all, and takes those of any block."""
    if not known:
        assert b.block.parent is not None
        return list(b.block.parent.arguments)
    idom = tree.idom[number]
    return known[b.pick(list(known)) if idom is None else blocks[idom]].copy()


def _terminate(b: ProgramBuilder, value: Value, targets: list[Block]) -> None:
    if not targets:
        b.emit(Unreachable() if b.uses("unreachable", 0.2) else Return(value))
    elif len(set(targets)) == len(targets) and b.uses("callbr", 0.2):
        terminators.fall_through(b, targets[0], targets[1:])
    elif len(targets) == 1:
        terminators.jump(b, targets[0])
    elif len(targets) == 2:
        terminators.two_way(b, b.icmp("slt", value, b.choices.below(8)), *targets)
    else:
        terminators.many_way(b, value, targets[0], dict(enumerate(targets[1:], 1)))
