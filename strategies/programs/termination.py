"""How a program over an arbitrary graph is made to terminate.

Edges to *dead ends*, blocks from which no `ret` can be reached, are never taken. A natural loop is
*counted* if one of its blocks decides on every round whether to leave. If any cycle is not, the
function needs *fuel*: its branches in cycles use that up, and then take the shortest way out.
"""

from collections.abc import Collection

from llconform.reference.graph import (
    DominatorTree,
    Loop,
    LoopForest,
    Successors,
    is_reducible,
    reachable,
    reverse_postorder,
)


class TerminationPlan:
    def __init__(self, graph: Successors, traps: Collection[int]) -> None:
        """`traps` are the exits that end in `unreachable`."""
        self.graph = graph
        self.traps = traps
        self.tree = DominatorTree(graph)
        self.forest = LoopForest(self.tree)
        live = reverse_postorder(graph)
        #: Every block after its dominators.
        self.order = live + sorted(set(range(len(graph))).difference(live))
        self._distances = self._distances_to_return()
        loops = [loop for loop in self.forest.loops if not self.is_dead_end(loop.header)]
        #: The block that tests the counter of each counted loop.
        self.tests = {loop: test for loop in loops if (test := self._test_of(loop)) is not None}
        self.needs_fuel = len(self.tests) < len(loops) or not is_reducible(self.tree)
        self.depth = max((loop.depth for loop in loops), default=0)

    def _distances_to_return(self) -> dict[int, int]:
        exits = (block for block, targets in enumerate(self.graph) if not targets)
        queue = [block for block in exits if block not in self.traps]
        distances = dict.fromkeys(queue, 0)
        for block in queue:
            for source in self.tree.predecessors[block]:
                if source not in distances:
                    distances[source] = distances[block] + 1
                    queue.append(source)
        return distances

    def is_dead_end(self, block: int) -> bool:
        return block not in self._distances

    def open_edges(self, block: int) -> list[int]:
        """The positions of the edges that may be taken. In a dead end, all."""
        targets = self.graph[block]
        edges = [edge for edge, target in enumerate(targets) if not self.is_dead_end(target)]
        return edges or list(range(len(targets)))

    def way_out(self, block: int) -> int:
        """The position of the edge that is nearest to a `ret`."""
        targets = self.graph[block]
        return min(self.open_edges(block), key=lambda edge: self._distances.get(targets[edge], 0))

    def burns_fuel(self, block: int) -> bool:
        return self.needs_fuel and block in reachable(self.graph, self.graph[block])

    def _test_of(self, loop: Loop) -> int | None:
        """The last block of the loop that every round passes and that can leave it."""
        tests = [
            block
            for block, target in self.forest.exit_edges(loop)
            if len(self.graph[block]) == 2
            and self.forest.innermost[block] is loop
            and not self.is_dead_end(target)
            and all(self.tree.dominates(block, latch) for latch in loop.latches)
        ]
        return tests[-1] if tests else None
