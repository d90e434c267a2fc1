"""The analyses by their definitions, sharing no code with the reference.

A set of dominators is an integer with a bit for each block.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from llconform.cases.cfg import Graph

#: What dominates a block that no path reaches.
EVERY_BLOCK = -1

_Edges = Sequence[Sequence[int]]


class LoopModel(NamedTuple):
    blocks: set[int]
    latches: set[int]
    #: The header of the smallest other loop that holds this one.
    parent: int | None
    depth: int


def members(mask: int) -> list[int]:
    """The blocks in a finite set, in layout order."""
    blocks = []
    while mask:
        lowest = mask & -mask
        blocks.append(lowest.bit_length() - 1)
        mask ^= lowest
    return blocks


def _on_every_path(edges: _Edges, starts: Iterable[int]) -> list[int]:
    """For each block, the blocks that every path to it from any of `starts` passes.

    Paths are followed until none shows a further block to be avoidable.
    """
    unavoidable = [EVERY_BLOCK] * len(edges)
    changed = list(starts)
    for block in changed:
        unavoidable[block] = 1 << block
    for block in changed:
        passed = unavoidable[block]
        for target in edges[block]:
            narrowed = unavoidable[target] & (passed | 1 << target)
            if narrowed != unavoidable[target]:
                unavoidable[target] = narrowed
                changed.append(target)
    return unavoidable


def _nearest(dominators: list[int]) -> list[int | None]:
    """For each block, the one whose dominators are exactly that block's other dominators."""
    owner = {mask: block for block, mask in enumerate(dominators)}
    return [owner.get(mask ^ 1 << block) for block, mask in enumerate(dominators)]


class Model:
    def __init__(self, successors: _Edges) -> None:
        self.successors = successors
        #: Once per edge, in layout order, dead ones included.
        self.predecessors: list[list[int]] = [[] for _ in successors]
        for block, targets in enumerate(successors):
            for target in targets:
                self.predecessors[target].append(block)
        self.dominators = _on_every_path(successors, [0])
        self.live = {block for block, mask in enumerate(self.dominators) if mask != EVERY_BLOCK}
        self._found_loops: dict[int, LoopModel] | None = None

    @property
    def loops(self) -> dict[int, LoopModel]:
        """By header: the live blocks that reach one of its latches without passing it."""
        if self._found_loops is None:
            self._found_loops = self._loops()
        return self._found_loops

    def idom(self) -> list[int | None]:
        return _nearest(self.dominators)

    def ipdom(self) -> list[int | None] | None:
        """None if some block has no path to an exit, since the definitions then differ."""
        return self.ipdom_from([b for b, targets in enumerate(self.successors) if not targets])

    def ipdom_from(self, roots: Sequence[int]) -> list[int | None] | None:
        """As if these blocks could also leave the function. None if they leave a block trapped."""
        post_dominators = _on_every_path(self.predecessors, roots)
        return None if EVERY_BLOCK in post_dominators else _nearest(post_dominators)

    def frontiers(self) -> list[list[int]]:
        """A block is in the frontier of those that dominate a predecessor, but not strictly it."""
        dominators, live = self.dominators, self.live
        frontiers: list[list[int]] = [[] for _ in dominators]
        for block, sources in enumerate(self.predecessors):
            if len(sources) < 2:
                continue  # What dominates a block's only predecessor also dominates the block.
            of_a_source = 0
            for source in sources:
                if source in live:
                    of_a_source |= dominators[source]
            owners = of_a_source & ~(dominators[block] ^ 1 << block)
            while owners:
                owner = owners.bit_length() - 1
                frontiers[owner].append(block)
                owners ^= 1 << owner
        return frontiers

    def _loops(self) -> dict[int, LoopModel]:
        latches: dict[int, set[int]] = {}
        for block in self.live:
            dominators = self.dominators[block]
            for target in self.successors[block]:
                if dominators >> target & 1:
                    latches.setdefault(target, set()).add(block)
        bodies = [(self._body(header, latches[header]), header) for header in latches]
        loops: dict[int, LoopModel] = {}
        smallest_around: dict[int, int] = {}
        for blocks, header in sorted(bodies, key=lambda body: -len(body[0])):
            parent = smallest_around.get(header)
            depth = 1 if parent is None else loops[parent].depth + 1
            loops[header] = LoopModel(blocks, latches[header], parent, depth)
            smallest_around.update(dict.fromkeys(blocks, header))
        return loops

    def _body(self, header: int, latches: set[int]) -> set[int]:
        blocks = {header}
        pending = list(latches)
        for block in pending:
            if block not in blocks and block in self.live:
                blocks.add(block)
                pending += self.predecessors[block]
        return blocks

    def is_reducible(self) -> bool:
        """Whether the live blocks have no cycle once the edges to dominators are gone."""
        edges_in = [0] * len(self.successors)
        for block in self.live:
            dominators = self.dominators[block]
            for target in self.successors[block]:
                if not dominators >> target & 1:
                    edges_in[target] += 1
        return self._is_acyclic([0], edges_in)

    def has_dead_cycle(self) -> bool:
        edges_in = [0 if b in self.live else len(each) for b, each in enumerate(self.predecessors)]
        unentered = [block for block, sources in enumerate(self.predecessors) if not sources]
        return not self._is_acyclic(unentered, edges_in)

    def _is_acyclic(self, removed: list[int], edges_in: list[int]) -> bool:
        """Whether all counted edges go, if each block is removed once no such edge leads to it."""
        for block in removed:
            for target in self.successors[block]:
                edges_in[target] -= 1
                if not edges_in[target]:
                    removed.append(target)
        return max(edges_in) <= 0


def model_of(graph: Graph) -> Model:
    """Kept with the graph, since every requirement asks for it."""
    if "model" not in (cached := vars(graph)):
        cached["model"] = Model(graph.successors)
    model: Model = cached["model"]
    return model
