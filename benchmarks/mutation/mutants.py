"""Every mutant that cosmic-ray's operators make of the reference, and seeded samples of them."""

import random
from collections.abc import Iterator
from difflib import ndiff
from functools import cache
from typing import NamedTuple

import parso
from cosmic_ray.ast import ast_nodes
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.operator import Operator
from cosmic_ray.operators.provider import OperatorProvider
from parso.tree import NodeOrLeaf
from sources import reference_files

Position = tuple[int, int]

# No operator applies to these, and asking each of two hundred about them takes a minute.
_INERT_TYPES = {"name", "string", "newline", "trailer", "atom_expr", "simple_stmt", "arglist"}
_INERT_MARKS = set(",.:=()[]{}")


@cache
def _operators() -> dict[str, Operator]:
    """As in cosmic-ray's own default, without the two that have to be told a variable's name."""
    provider = OperatorProvider()
    return {name: provider[name]() for name in provider if not provider[name].arguments()}


class Mutant(NamedTuple):
    file: str
    operator: str
    occurrence: int
    start: Position
    end: Position

    @property
    def id(self) -> str:
        return f"{self.file}:{self.start[0]}:{self.operator}:{self.occurrence}"

    def source(self) -> str:
        source: str = mutate_code(
            reference_files()[self.file], _operators()[self.operator], self.occurrence
        )
        return source

    def change(self, source: str) -> tuple[str, str]:
        """The lines that differ, as they were and as they are in `source`."""
        lines = list(ndiff(reference_files()[self.file].splitlines(), source.splitlines()))
        was, now = (" ".join(x[2:].strip() for x in lines if x[0] == sign) for sign in "-+")
        return was, now


def _is_in_annotation(node: NodeOrLeaf) -> bool:
    while parent := node.parent:
        before = node.get_previous_sibling()
        if before == "->" or (before == ":" and parent.type in ("tfpdef", "annassign")):
            return True
        if parent.type == "annassign" and parent.children[1].get_code().strip() == "TypeAlias":
            return True
        node = parent
    return False


def _mutants_of(file: str, text: str) -> Iterator[Mutant]:
    nodes = [
        node
        for node in ast_nodes(parso.parse(text))
        if node.type not in _INERT_TYPES and getattr(node, "value", "") not in _INERT_MARKS
    ]
    for name, operator in _operators().items():
        sites = ((node, span) for node in nodes for span in operator.mutation_positions(node))
        for occurrence, (node, span) in enumerate(sites):
            if not _is_in_annotation(node):
                yield Mutant(file, name, occurrence, *span)


def every_mutant() -> list[Mutant]:
    """Type annotations are left alone: the `|` of `int | None` is no behaviour."""
    return [each for file, text in reference_files().items() for each in _mutants_of(file, text)]


def sample(population: list[Mutant], seed: int, count: int) -> list[Mutant]:
    return random.Random(seed).sample(population, count)
