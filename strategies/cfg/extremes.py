"""Graphs that go far in one direction: past a word of bits, a byte, or a limit on recursion.

Each takes about `size` blocks. They are laid out in reverse post-order or near it, so that an
iterative algorithm is not also made slow.
"""

from collections.abc import Callable

from llconform.cases.cfg.graph import Blocks
from llconform.strategies.cfg.regions import nest, splice


def _in_series(region: Blocks, size: int) -> Blocks:
    graph = [[1]]
    for _ in range(max(1, (size - 2) // len(region))):
        start = len(graph)
        graph += ([start + target for target in targets] for targets in region)
    return (*map(tuple, graph), ())


def line(size: int) -> Blocks:
    """One block after another: the dominator and post-dominator trees are as deep as can be."""
    return _in_series(((1,),), size)


def diamonds(size: int) -> Blocks:
    return _in_series(((1, 2), (3,), (3,)), size)


def loops_in_series(size: int) -> Blocks:
    return _in_series(((1,), (2,), (1, 3)), size)


def long_loop(size: int) -> Blocks:
    """One back edge across the whole graph, which path compression has to follow in one go."""
    return (*line(size)[:-2], (1, size - 1), ())


def late_side_entry(size: int) -> Blocks:
    """A long loop that the entry also enters at its last block."""
    return ((1, size - 2), *long_loop(size)[1:])


def deep_nest(size: int) -> Blocks:
    return _in_series(nest(size // 2 - 1), size)


def many_latches(size: int) -> Blocks:
    return ((1,), (2,), *((block + 1, 1) for block in range(2, size - 1)), ())


def many_breaks(size: int) -> Blocks:
    """A loop whose every block can leave to the one exit."""
    return ((1,), *((block + 1, size - 1) for block in range(1, size - 2)), (1, size - 1), ())


def two_way_chain(size: int) -> Blocks:
    """Entered at both ends, so an iterative algorithm needs a pass for each block."""
    middle = ((block + 1, block - 1) for block in range(2, size - 2))
    return ((1, size - 2), (2, size - 1), *middle, (size - 3,), ())


def wide_switch(size: int) -> Blocks:
    return (tuple(range(1, size)), *((size - 1,),) * (size - 2), ())


def many_exits(size: int) -> Blocks:
    return ((1,), tuple(range(2, size)), *((),) * (size - 2))


def one_edge_many_times(size: int) -> Blocks:
    return ((1,), (*(2,) * size, 3), (1, 3), ())


def many_dead_predecessors(size: int) -> Blocks:
    """They lead into the body of a loop, ahead of its live predecessor in the layout."""
    header = size - 3
    return ((header,), *((header + 1,),) * (header - 1), (header + 1,), (header, header + 2), ())


def many_infinite_loops(size: int) -> Blocks:
    graph: list[list[int]] = [[1], []]
    while len(graph) + 3 <= size:
        splice(graph, 0, 0, ((1, 3), (2,), (1,)))
    return tuple(map(tuple, graph))


#: Those whose answers grow no faster than the graph.
DEEP: tuple[Callable[[int], Blocks], ...] = (line, diamonds, long_loop, late_side_entry)
EXTREMES: tuple[Callable[[int], Blocks], ...] = (
    *DEEP,
    loops_in_series,
    deep_nest,
    many_latches,
    many_breaks,
    two_way_chain,
    wide_switch,
    many_exits,
    one_edge_many_times,
    many_dead_predecessors,
    many_infinite_loops,
)
