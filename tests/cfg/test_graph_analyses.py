"""The reference's analyses, and the model behind the laws, against literal definitions."""

from itertools import chain

import pytest

from llconform.reference.graph import (
    DominatorTree,
    LoopForest,
    PostDominatorTree,
    dominance_frontiers,
    is_reducible,
    predecessors,
    reachable,
    reverse_postorder,
)
from llconform.strategies.cfg import extremes, generate_graph
from llconform.strategies.cfg.enumerations import every_graph
from llconform.strategies.choices import RandomChoices
from llconform.suites.cfg.model import Model

GRAPHS = [
    *chain.from_iterable(every_graph(size, 2) for size in (1, 2, 3)),
    *(generate_graph(RandomChoices(seed), max_blocks=16) for seed in range(400)),
]


def without(graph, gone):
    return [() if block == gone else targets for block, targets in enumerate(graph)]


def post_dominator_tree(graph):
    return PostDominatorTree(graph, predecessors(graph))


def test_a_dominator_is_a_block_without_which_there_is_no_path():
    for graph in GRAPHS:
        tree, model, live = DominatorTree(graph), Model(graph), reachable(graph)
        for dominator in live:
            still_reached = reachable(without(graph, dominator)) - {dominator}
            for block in live:
                expected = block not in still_reached
                assert tree.dominates(dominator, block) == expected, graph
                assert model.dominators[block] >> dominator & 1 == expected, graph


def test_a_post_dominator_is_a_block_without_which_no_root_is_reached():
    for graph in GRAPHS:
        tree = post_dominator_tree(graph)
        for gone in range(len(graph)):
            others = set(tree.roots) - {gone}
            escaping = reachable(without(predecessors(graph), gone), others) - {gone}
            for block in range(len(graph)):
                assert tree.post_dominates(gone, block) == (block not in escaping), graph


def collapses_to_one_block(graph):
    """Hecht and Ullman's test: drop self-loops, and merge a block into its only predecessor."""
    edges = {block: set(graph[block]) for block in reachable(graph)}
    for _ in graph:
        for block in list(edges):
            sources = [other for other in edges if block in edges[other] and other != block]
            if len(sources) == 1:
                edges[sources[0]] = (edges[sources[0]] | edges.pop(block)) - {block}
    return len(edges) == 1


def test_a_reducible_graph_collapses_to_one_block():
    verdicts = set()
    for graph in GRAPHS:
        expected = collapses_to_one_block(graph)
        assert is_reducible(DominatorTree(graph)) == Model(graph).is_reducible() == expected, graph
        verdicts.add(expected)
    assert verdicts == {False, True}


def test_a_dead_cycle_is_a_dead_block_with_a_path_to_itself():
    for graph in GRAPHS:
        dead = set(range(len(graph))) - reachable(graph)
        expected = any(block in reachable(graph, graph[block]) for block in dead)
        assert Model(graph).has_dead_cycle() == expected, graph


def test_a_loops_size_counts_its_blocks():
    for graph in GRAPHS:
        forest = LoopForest(DominatorTree(graph))
        assert all(loop.size == len(forest.blocks(loop)) for loop in forest.loops), graph


def test_a_dead_predecessor_does_not_change_dominators():
    assert DominatorTree([[2], [2], []]).idom == [None, None, 0]


def test_a_header_is_in_its_own_frontier():
    assert dominance_frontiers(DominatorTree([[1], [2], [1, 3], []])) == [[], [1], [1], []]


def test_an_infinite_loop_is_in_the_post_dominator_tree():
    tree = post_dominator_tree([[1, 2], [1], []])
    assert (tree.roots, tree.ipdom) == ([2, 1], [None, None, None])


def test_the_root_in_an_infinite_loop_follows_the_layout_not_the_branch():
    for branch in ([3, 4], [4, 3]):
        assert post_dominator_tree([[1, 2], [], branch, [2], [2]]).roots == [1, 3]


@pytest.mark.parametrize("extreme", extremes.EXTREMES)
def test_nothing_recurses(extreme):
    graph = extreme(10_000)
    tree = DominatorTree(graph)
    forest = LoopForest(tree)
    assert len(reverse_postorder(graph)) == 1 + sum(each is not None for each in tree.idom)
    assert len(forest.in_preorder()) == len(forest.loops)
    assert len(post_dominator_tree(graph).ipdom) == len(graph)


def test_a_very_deep_nest_has_its_depth():
    forest = LoopForest(DominatorTree(extremes.deep_nest(10_002)))
    assert [loop.depth for loop in forest.loops] == list(range(1, 5001))
