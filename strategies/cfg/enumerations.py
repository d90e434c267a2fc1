"""Every small graph."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product

from llconform.cases.cfg.graph import Blocks


def every_graph(size: int, widest: int) -> Iterator[Blocks]:
    """All graphs of `size` blocks with up to `widest` edges out of each, repeated or not."""
    targets = [each for n in range(widest + 1) for each in product(range(1, size), repeat=n)]
    return product(targets, repeat=size)


def every_live_graph(size: int, widest: int) -> Iterator[Blocks]:
    """All graphs of `size` live blocks with no repeated edge, in at least one layout each.

    That layout is the order in which a breadth-first search finds the blocks.
    """
    partial: list[tuple[Blocks, int]] = [((), 1)]
    while partial:
        graph, found = partial.pop()
        if len(graph) == size:
            yield graph
        elif len(graph) < found:
            for new in range(min(widest, size - found) + 1):
                for old in range(widest - new + 1):
                    for known in combinations(range(1, found), old):
                        targets = (*known, *range(found, found + new))
                        partial.append(((*graph, targets), found + new))


def with_dead_block(graphs: Iterable[Blocks]) -> Iterator[Blocks]:
    """Each graph with one more block, last, that is dead and has up to two successors."""
    for graph in graphs:
        for count in range(3):
            for targets in combinations(range(1, len(graph) + 1), count):
                yield (*graph, targets)
