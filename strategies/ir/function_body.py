"""Function bodies: a graph first, then each block after those that dominate it."""

from collections.abc import Iterable
from typing import Final

from llconform.reference.graph import DominatorTree, Successors
from llconform.reference.ir.model import Block, CallBase, Function, Phi, Value
from llconform.strategies.cfg import Shape, generate_graph
from llconform.strategies.choices import Weighted
from llconform.strategies.ir import operations
from llconform.strategies.ir.builder import ModuleBuilder
from llconform.strategies.ir.instruction_table import Maker
from llconform.strategies.ir.terminators import terminate

_INSTRUCTIONS_PER_BLOCK: Final = 8
_MOST_PHIS: Final = 3
_AWKWARD: Final = (Shape.IRREDUCIBLE, Shape.DEAD_BLOCK, Shape.REPEATED_EDGE, Shape.INFINITE_LOOP)
_ROOM_FOR_A_SHAPE: Final = 8


def _graph(b: ModuleBuilder, size: int) -> Successors:
    if "branch" not in b.features:
        return [[]]
    least = 1 + size // (2 * _INSTRUCTIONS_PER_BLOCK)
    most = min(size, 3 + size // _INSTRUCTIONS_PER_BLOCK)
    forbid = () if "switch" in b.features else (Shape.SWITCH,)
    # The shapes that passes and printers forget would otherwise be rare in graphs this small.
    require = [b.pick(_AWKWARD)] if most >= _ROOM_FOR_A_SHAPE and b.chance(0.7) else []
    return generate_graph(
        b.choices, min_blocks=least, max_blocks=most, require=require, forbid=forbid
    )


def define(
    b: ModuleBuilder, function: Function, size: int, slack: int, table: Weighted[Maker]
) -> None:
    """Give it `size` instructions, or fewer if the features allow nothing but terminators.

    Hypothesis may shrink away `slack` of them.
    """
    choices = b.choices
    with choices.part():
        graph = _graph(b, size)
    tree = DominatorTree(graph)
    with choices.part():
        b.begin(function, size - len(graph))
        blocks = [b.new_block() for _ in graph]
    order = [*tree.search.preorder, *(n for n in range(len(graph)) if not tree.is_reachable(n))]
    phis: list[Phi] = []
    for done, number in enumerate(choices.each(order)):
        idom, block = tree.idom[number], blocks[number]
        # A dead block may use anything, so it goes on with the scope of the block before it.
        b.enter(block, b.scope if idom is None else b.scopes[blocks[idom]])
        sources = tree.predecessors[number]
        if len(sources) == 1 and idom is not None:
            _receive_result(b, blocks[idom])
        has_phis = sources and b.uses("phi", 0.7 if len(sources) > 1 else 0.1)
        for _ in choices.deletable(range(choices.between(1, _MOST_PHIS) if has_phis else 0)):
            if b.afford(1):
                phis.append(b.add(operations.phi(b)))
        left = len(order) - done
        if left > 1:
            _fill(b, table, choices.repeat(0, 2 * b.spare // (left + 1)))
        else:
            _fill(b, table, choices.deletable(range(b.spare - _reserve(b))))
        with choices.part():
            terminate(b, [blocks[target] for target in graph[number]])
    _top_up(b, table, slack)
    _order_uses_as_read(function)
    _connect(b, phis)


def _reserve(b: ModuleBuilder) -> int:
    """Room for what a terminator may bring with it."""
    may_grow = "invoke" in b.features or "tail-call" in b.features
    return min(b.spare, 4) if may_grow else 0


def _receive_result(b: ModuleBuilder, predecessor: Block) -> None:
    """The result of an `invoke` or `callbr` exists only along its first edge."""
    call = predecessor.last
    if isinstance(call, CallBase) and call.successors[0] is b.block:
        b.offer(call)


def _fill(b: ModuleBuilder, table: Weighted[Maker], rounds: Iterable[int]) -> None:
    weighted = b.choices.weighted
    for _ in rounds if table.options else ():
        b.spare -= 1
        b.add(weighted(table)(b))


def _top_up(b: ModuleBuilder, table: Weighted[Maker], slack: int) -> None:
    """Spend what room is left at the start of the entry block."""
    entry, preamble = b.function.entry, Block()
    b.enter(preamble, {})
    for argument in b.function.arguments:
        b.offer(argument)
    _fill(b, table, b.choices.deletable(range(b.spare), least=b.spare - slack))
    first = entry.first
    for instruction in preamble:
        instruction.move_to(entry, first)


def _order_uses_as_read(function: Function) -> None:
    """LLVM lists a block's predecessors in the order in which it read their terminators."""
    for block in function:
        if (terminator := block.terminator) is not None:
            for index in terminator.successor_operands():
                terminator.set_operand(index, terminator.operands[index])


def _connect(b: ModuleBuilder, phis: list[Phi]) -> None:
    for phi in b.choices.each(phis):
        assert phi.parent is not None
        chosen: dict[Block, Value] = {}
        predecessors = phi.parent.predecessors
        for block in reversed(predecessors) if b.chance(0.7) else predecessors:
            if block not in chosen:
                b.scope = b.scopes[block]
                chosen[block] = b.value(phi.type)
            phi.add_incoming(chosen[block], block)
