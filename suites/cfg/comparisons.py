"""Comparisons of answers that have an entry for each block."""

from collections.abc import Iterable, Sequence

from llconform.cases.cfg import Graph
from llconform.suites.cfg.model import model_of
from llconform.suites.requirement import Mismatch


def expect_entry_per_block(at_fault: str, graph: Graph, actual: Sequence[object]) -> None:
    if len(actual) != len(graph.successors):
        message = "the answer needs one entry for each block, dead ones included"
        raise Mismatch(f"{at_fault}.length", message, len(graph.successors), len(actual))


def expect_by_block(
    at_fault: str,
    what: str,
    graph: Graph,
    actual: Sequence[object],
    expected: Sequence[object],
    blocks: Iterable[int] | None = None,
) -> None:
    """The entries of `blocks`, or else of all blocks, are as expected."""
    if actual == expected:
        return
    expect_entry_per_block(at_fault, graph, actual)
    for block in range(len(expected)) if blocks is None else sorted(blocks):
        if actual[block] != expected[block]:
            message = f"wrong {what} of block {block}"
            raise Mismatch(at_fault, message, expected[block], actual[block])


def without_dead(graph: Graph, blocks: Iterable[int]) -> set[int]:
    """A number that is no block at all stays in, to be found wrong."""
    live, size = model_of(graph).live, len(graph.successors)
    return {block for block in blocks if block in live or not 0 <= block < size}


def expect_live_sets(
    at_fault: str,
    what: str,
    graph: Graph,
    actual: Sequence[Sequence[int]],
    expected: Sequence[Sequence[int]],
) -> None:
    """Each live block's entry has the expected live blocks, in any order, any number of times."""
    if actual != expected:
        actual, expected = [
            [sorted(without_dead(graph, entry)) for entry in lists] for lists in (actual, expected)
        ]
        expect_by_block(at_fault, what, graph, actual, expected, model_of(graph).live)
