"""Successors, predecessors, the order of a search, and critical edges."""

from llconform.cases.cfg import (
    CRITICAL_EDGES,
    PREDECESSORS,
    REVERSE_POSTORDER,
    SUCCESSORS,
    CriticalEdges,
    Graph,
    Order,
    PredecessorLists,
    SuccessorLists,
)
from llconform.cases.outcomes import Level
from llconform.suites.cfg.comparisons import expect_by_block, expect_live_sets, without_dead
from llconform.suites.cfg.families import GRAPHS, suite
from llconform.suites.cfg.model import model_of
from llconform.suites.requirement import Mismatch, expect_equal


@suite.requirement("cfg.successors", Level.CORE, SUCCESSORS, GRAPHS)
def successors_are_targets(graph: Graph, answer: SuccessorLists) -> None:
    """A live block's successors are the blocks that its terminator names."""
    targets = list(map(list, graph.successors))
    expect_live_sets("successors", "successors", graph, answer.successors, targets)


@suite.requirement("cfg.successors.exact", Level.EXACT, SUCCESSORS, GRAPHS)
def successors_are_llvms(graph: Graph, answer: SuccessorLists, expected: SuccessorLists) -> None:
    """Every block's successors come once per edge, in order, a switch's default first."""
    expect_by_block("successors", "successors", graph, answer.successors, expected.successors)


@suite.requirement("cfg.predecessors", Level.CORE, PREDECESSORS, GRAPHS)
def predecessors_are_sources(graph: Graph, answer: PredecessorLists) -> None:
    """A live block's live predecessors are those that have an edge to it."""
    actual = list(map(sorted, answer.predecessors))
    expect_live_sets("predecessors", "predecessors", graph, actual, model_of(graph).predecessors)


@suite.requirement("cfg.predecessors.exact", Level.EXACT, PREDECESSORS, GRAPHS)
def predecessors_are_llvms(
    graph: Graph, answer: PredecessorLists, expected: PredecessorLists
) -> None:
    """Every block's predecessors, dead ones too, come once per edge, the last in layout first."""
    expect_by_block(
        "predecessors", "predecessors", graph, answer.predecessors, expected.predecessors
    )


@suite.requirement("cfg.reverse-postorder", Level.CORE, REVERSE_POSTORDER, GRAPHS)
def order_is_of_some_search(graph: Graph, answer: Order) -> None:
    """The live blocks come in the reverse of the order in which some depth-first search ends them.

    Such an order is a preorder of the search's tree in which every edge to an earlier block leads
    to an ancestor. Taking the deepest possible parent for each block leaves it the most ancestors.
    """
    live, order = model_of(graph).live, answer.order
    if not live.issuperset(order):
        listed = without_dead(graph, order)
        order = [block for block in order if block in listed]
    if len(order) != len(live) or live != set(order) or order[0] != 0:
        message = "the order must have each live block once, and the entry first"
        raise Mismatch("reverse_postorder", message, sorted(live), answer.order)
    successors = graph.successors
    ancestors = [0]
    left_behind = set()
    for block in order[1:]:
        while ancestors and block not in successors[ancestors[-1]]:
            left_behind.add(ancestors.pop())
        if not ancestors or not left_behind.isdisjoint(successors[block]):
            message = f"no depth-first search puts block {block} there"
            raise Mismatch("reverse_postorder", message, actual=answer.order)
        ancestors.append(block)


@suite.requirement("cfg.reverse-postorder.exact", Level.EXACT, REVERSE_POSTORDER, GRAPHS)
def order_is_llvms(graph: Graph, answer: Order, expected: Order) -> None:
    """The search takes each block's successors from first to last, and leaves dead blocks out."""
    expect_equal("reverse_postorder", "order", actual=answer.order, expected=expected.order)


@suite.requirement("cfg.critical-edges", Level.CORE, CRITICAL_EDGES, GRAPHS)
def critical_edges_join_branches_to_merges(graph: Graph, answer: CriticalEdges) -> None:
    """An edge is critical if its source has another successor and its target another predecessor.

    Whether a repeated edge or a dead predecessor counts as another is left open.
    """
    live, predecessors = model_of(graph).live, model_of(graph).predecessors
    possible = {
        (source, target)
        for source, targets in enumerate(graph.successors)
        if len(targets) > 1
        for target in targets
        if len(predecessors[target]) > 1
    }
    for source, target in sorted(possible.symmetric_difference(answer.edges)):
        edge = f"the edge from {source} to {target}"
        if not without_dead(graph, [source]):
            continue
        if (source, target) not in possible:
            raise Mismatch("critical_edges", f"{edge} is not critical", actual=answer.edges)
        if len(set(graph.successors[source])) > 1 < len(live.intersection(predecessors[target])):
            raise Mismatch("critical_edges", f"{edge} is critical", actual=answer.edges)


@suite.requirement("cfg.critical-edges.exact", Level.EXACT, CRITICAL_EDGES, GRAPHS)
def critical_edges_are_llvms(graph: Graph, answer: CriticalEdges, expected: CriticalEdges) -> None:
    """Repeated edges, and those of dead blocks, count one by one, as in `isCriticalEdge`."""
    if answer != expected:
        actual = sorted(answer.edges)
        expect_equal("critical_edges", "edges", actual=actual, expected=sorted(expected.edges))
