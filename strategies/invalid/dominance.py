"""Functions that test dominance as hard as their control-flow graph allows.

Every block defines a value, and uses values that only just dominate it. In most of the functions
one more use is of a value that nearly does.
"""

from collections.abc import Iterable

from llconform.reference.graph import DominatorTree
from llconform.reference.ir.model import (
    I1,
    I32,
    VOID,
    BinaryOp,
    Block,
    Branch,
    CondBranch,
    ConstantInt,
    Function,
    FunctionType,
    Instruction,
    Module,
    Phi,
    Return,
    Switch,
    Terminator,
)
from llconform.strategies.cfg import generate_graph
from llconform.strategies.choices import Choices
from llconform.strategies.invalid.setting import Setting


def _terminator(function: Function, targets: list[Block]) -> Terminator:
    condition, number = function.arguments
    match targets:
        case []:
            return Return()
        case [target]:
            return Branch(target)
        case [if_true, if_false]:
            return CondBranch(condition, if_true, if_false)
    cases = [(ConstantInt(I32, case), target) for case, target in enumerate(targets[1:])]
    return Switch(number, targets[0], cases)


def _near_misses(choices: Choices, tree: DominatorTree) -> list[tuple[int, int]]:
    """Blocks that a wrong algorithm could take for dominators, each with the live block it fails.

    The subtlest would dominate but for the edges that lead backwards, or but for one edge.
    """
    graph, finished = tree.successors, {block: at for at, block in enumerate(tree.search.postorder)}
    edges = [(source, target) for source in finished for target in graph[source]]
    backward = {(source, target) for source, target in edges if finished[source] < finished[target]}
    # The plainest are a block's parent in the search, and the block that is written before it.
    guesses: list[Iterable[tuple[int, int | None]]] = [
        tree.search.parent.items(),
        enumerate(range(len(graph) - 1), 1),
    ]
    for ignored in (backward, {choices.pick(edges or [(0, 0)])}):
        rest = [
            [each for each in graph[at] if (at, each) not in ignored] for at in range(len(graph))
        ]
        guesses.append(enumerate(DominatorTree(rest).idom))
    misses = [
        [
            (guess, block)
            for block, guess in pairs
            if block and guess and not tree.dominates(guess, block)
        ]
        for pairs in guesses
    ]
    return choices.pick([each for each in misses if each] or [[]])


def _add_phi(choices: Choices, block: Block, values: dict[Block | None, Instruction]) -> Phi:
    entries = [(values[source], source) for source in choices.shuffled(block.predecessors)]
    return block.insert(Phi(I32, entries), block.first)


def dominance_test(setting: Setting) -> str:
    choices, module = setting.choices, Module()
    most = max(2, setting.max_size // 2)
    graph = generate_graph(choices, min_blocks=max(2, most // 3), max_blocks=most)
    tree = DominatorTree(graph)
    function = module.add(Function("f", FunctionType(VOID, [I1, I32])))
    number = function.arguments[1]
    blocks = [function.append(Block()) for _ in graph]
    values = [block.append(BinaryOp("add", number, number)) for block in blocks]
    for index, block in enumerate(blocks):
        block.append(_terminator(function, [blocks[each] for each in graph[index]]))
        if not tree.is_reachable(index):
            values[index].left = choices.pick(values)
        elif (dominator := tree.idom[index]) is not None:
            values[index].left = values[dominator]
    value_in: dict[Block | None, Instruction] = dict(zip(blocks, values, strict=True))
    joins = [block for block in blocks if block.predecessors]
    for block in choices.subset(joins, 0.25):
        _add_phi(choices, block, value_in)

    misses = _near_misses(choices, tree)
    if misses and choices.chance(0.6):
        definition, use = choices.pick(misses)
        if graph[use] and choices.chance(0.45):
            phi = _add_phi(choices, blocks[choices.pick(graph[use])], value_in)
            phi.replace_uses_of(values[use], values[definition])
        else:
            values[use].right = values[definition]
    return setting.printed(module)
