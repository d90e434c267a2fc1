"""Dominators, post-dominators and dominance frontiers."""

from msgspec import UNSET

from llconform.cases.cfg import (
    DOMINANCE,
    DOMINATORS,
    FRONTIERS,
    POST_DOMINATORS,
    Dominance,
    Dominators,
    Frontiers,
    Graph,
    PostDominators,
)
from llconform.cases.outcomes import Level
from llconform.suites.cfg.comparisons import (
    expect_by_block,
    expect_entry_per_block,
    expect_live_sets,
)
from llconform.suites.cfg.families import GRAPHS, QUERIED, suite
from llconform.suites.cfg.model import EVERY_BLOCK, members, model_of
from llconform.suites.requirement import Declined, Mismatch


@suite.requirement("cfg.dominators", Level.CORE, DOMINATORS, GRAPHS)
def idom_is_on_every_path(graph: Graph, answer: Dominators) -> None:
    """A live block's immediate dominator is the last other block on every path from the entry.

    The entry has none, which some write as the entry itself.
    """
    actual = [None, *answer.idom[1:]] if answer.idom[:1] == [0] else answer.idom
    model = model_of(graph)
    expect_by_block("dominators", "immediate dominator", graph, actual, model.idom(), model.live)


@suite.requirement("cfg.dominators.exact", Level.EXACT, DOMINATORS, GRAPHS)
def idom_is_llvms(graph: Graph, answer: Dominators, expected: Dominators) -> None:
    """The dominator tree is LLVM's, in which the entry and dead blocks have no parent."""
    expect_by_block("dominators", "immediate dominator", graph, answer.idom, expected.idom)


@suite.requirement("cfg.dominance", Level.CORE, DOMINANCE, QUERIED)
def dominators_are_on_every_path(graph: Graph, answer: Dominance) -> None:
    """A live block is dominated by just the live blocks on every path to it from the entry."""
    expected = [[] if mask == EVERY_BLOCK else members(mask) for mask in model_of(graph).dominators]
    expect_live_sets("dominance", "dominators", graph, answer.dominators, expected)


@suite.requirement("cfg.dominance.exact", Level.EXACT, DOMINANCE, QUERIED)
def dominance_is_llvms(graph: Graph, answer: Dominance, expected: Dominance) -> None:
    """Every block dominates a dead block, and a dead block dominates no live one."""
    actual = list(map(sorted, answer.dominators))
    expect_by_block("dominance", "dominators", graph, actual, expected.dominators)


@suite.requirement("cfg.post-dominators", Level.CORE, POST_DOMINATORS, GRAPHS)
def ipdom_is_on_every_path(graph: Graph, answer: PostDominators) -> None:
    """Where every block can reach an exit, a live block's immediate post-dominator is the first
    other block on every path from it to any exit.

    A block with none may be given as its own.
    """
    expected = model_of(graph).ipdom()
    if expected is None:  # Definitions differ, but it must still give an answer.
        expect_entry_per_block("post_dominators", graph, answer.ipdom)
    elif answer.ipdom != expected:
        actual = [None if each == block else each for block, each in enumerate(answer.ipdom)]
        what = "immediate post-dominator"
        expect_by_block("post_dominators", what, graph, actual, expected, model_of(graph).live)


def _part_of_tree(graph: Graph) -> str:
    """Infinite loops are no feature of a case, but here they set one defect apart from another."""
    return "post_dominators.infinite-loop" if model_of(graph).ipdom() is None else "post_dominators"


@suite.requirement("cfg.post-dominators.exact", Level.EXACT, POST_DOMINATORS, GRAPHS)
def ipdom_is_llvms(graph: Graph, answer: PostDominators, expected: PostDominators) -> None:
    """The post-dominator tree is LLVM's, which holds dead blocks and infinite loops too."""
    if answer.ipdom != expected.ipdom:
        what = "immediate post-dominator"
        expect_by_block(_part_of_tree(graph), what, graph, answer.ipdom, expected.ipdom)


@suite.requirement("cfg.post-dominators.roots", Level.EXACT, POST_DOMINATORS, GRAPHS)
def roots_are_llvms(graph: Graph, answer: PostDominators, expected: PostDominators) -> None:
    """The roots are the exits and the block that LLVM picks in each infinite loop, in its order."""
    if answer.roots is UNSET:
        raise Declined
    if answer.roots != expected.roots:
        raise Mismatch(_part_of_tree(graph), "wrong roots", expected.roots, answer.roots)


@suite.requirement("cfg.frontiers", Level.CORE, FRONTIERS, GRAPHS)
def frontier_is_where_dominance_ends(graph: Graph, answer: Frontiers) -> None:
    """A live block's frontier has the blocks of which it dominates a live predecessor but is no
    strict dominator, so a loop's header is in its own."""
    expect_live_sets("frontiers", "frontier", graph, answer.frontiers, model_of(graph).frontiers())


@suite.requirement("cfg.frontiers.exact", Level.EXACT, FRONTIERS, GRAPHS)
def frontiers_are_llvms(graph: Graph, answer: Frontiers, expected: Frontiers) -> None:
    """A frontier lists a block once, and a dead block has none and is in none."""
    if answer != expected:
        actual = list(map(sorted, answer.frontiers))
        expect_by_block("frontiers", "frontier", graph, actual, expected.frontiers)
