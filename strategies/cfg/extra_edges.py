"""Irregular graphs, for faults that need an extreme and something else as well."""

from collections.abc import Callable, Iterable

from llconform.cases.cfg.graph import Blocks
from llconform.strategies.cfg.random_graph import in_random_layout
from llconform.strategies.choices import Choices

_NewEdges = Iterable[tuple[int, int]]


def _a_few(choices: Choices, size: int) -> _NewEdges:
    for _ in choices.repeat(0, 3):
        yield choices.below(size), choices.between(1, size - 1)


def _many(choices: Choices, size: int) -> _NewEdges:
    for _ in choices.repeat(size, 4 * size):
        yield choices.below(size), choices.between(1, size - 1)


def _out_of_one(choices: Choices, size: int) -> _NewEdges:
    source = choices.below(size)
    return [(source, target) for target in choices.subset(range(1, size), 0.8)]


def _into_one(choices: Choices, size: int) -> _NewEdges:
    target = choices.between(1, size - 1)
    return [(source, target) for source in choices.subset(range(size), 0.7)]


def _repeated(choices: Choices, size: int) -> _NewEdges:
    for edge in _a_few(choices, size):
        yield from [edge] * choices.between(2, 5)


_ADDITIONS: tuple[Callable[[Choices, int], _NewEdges], ...] = (
    _a_few,
    _a_few,
    _many,
    _out_of_one,
    _into_one,
    _repeated,
)


def with_extra_edges(choices: Choices, graph: Blocks) -> Blocks:
    """A graph of two blocks or more with further edges, in another layout. Exits stay exits."""
    edited = list(map(list, graph))
    for source, target in choices.pick(_ADDITIONS)(choices, len(graph)):
        if targets := edited[source]:
            targets.insert(choices.below(len(targets) + 1), target)
    return in_random_layout(choices, edited)
