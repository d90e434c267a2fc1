"""Natural loops, as LLVM's LoopInfo has them, and reducibility.

An edge from a live block to one that dominates it is a back edge: its source is a latch and its
target a header. There is one loop per header. It holds the live blocks that reach one of its
latches without passing the header. Two loops are disjoint, or one is nested in the other.
"""

from dataclasses import dataclass

from llconform.reference.graph.dominators import DominatorTree


@dataclass(eq=False, repr=False)
class Loop:
    header: int
    #: Once per back edge, in the order of the header's predecessors.
    latches: list[int]
    parent: "Loop | None" = None
    #: 1 for a loop that is nested in no other.
    depth: int = 1
    #: How many blocks it has, those of nested loops included.
    size: int = 1


class LoopForest:
    def __init__(self, tree: DominatorTree) -> None:
        self._tree = tree
        #: The innermost loop of each block.
        self.innermost: list[Loop | None] = [None] * len(tree.idom)
        #: In reverse post-order of their headers, so each comes before those nested in it.
        self.loops: list[Loop] = []
        #: Every cycle of live blocks has a back edge, and so is entered at one block only.
        self.is_reducible = True
        # Leads from a block toward the header of the outermost loop yet found around it.
        self._absorbed_by: dict[int, int] = {}
        self._blocks: dict[Loop, list[int]] = {}

        finished = set()
        for header in tree.search.postorder:
            finished.add(header)
            # An edge from a block that the search finished no later than this one closes a cycle.
            if finished.isdisjoint(tree.predecessors[header]):
                continue
            closing = [source for source in tree.predecessors[header] if source in finished]
            latches = [source for source in closing if tree.dominates(header, source)]
            if latches != closing:
                self.is_reducible = False
            if latches:
                self._add(Loop(header, latches))
        self.loops.reverse()
        for loop in self.loops:
            if loop.parent:
                loop.depth = loop.parent.depth + 1

    def in_preorder(self) -> list[Loop]:
        """Each loop followed at once by those nested in it, as in LLVM's `getLoopsInPreorder`."""
        nested: dict[Loop | None, list[Loop]] = {}
        for loop in reversed(self.loops):
            nested.setdefault(loop.parent, []).append(loop)
        order = []
        pending = nested.get(None, [])
        while pending:
            order.append(pending.pop())
            pending += nested.get(order[-1], ())
        return order

    def blocks(self, loop: Loop) -> list[int]:
        """In reverse post-order, so the header is first. Those of nested loops are included."""
        if not self._blocks:
            self._blocks = self._blocks_by_loop()
        return self._blocks[loop]

    def exit_edges(self, loop: Loop) -> list[tuple[int, int]]:
        """The edges that leave the loop, from an exiting block to an exit block."""
        inside = set(self.blocks(loop))
        return [
            (source, target)
            for source in self.blocks(loop)
            for target in self._tree.successors[source]
            if target not in inside
        ]

    def preheader(self, loop: Loop) -> int | None:
        """The source of the only edge into the loop, if it has no other edge. Dead edges count."""
        entering = set(self._tree.predecessors[loop.header]).difference(loop.latches)
        if len(entering) != 1:
            return None
        (source,) = entering
        return source if len(self._tree.successors[source]) == 1 else None

    def _blocks_by_loop(self) -> dict[Loop, list[int]]:
        """Made on demand, since these lists grow with the square of a nest's depth."""
        blocks: dict[Loop, list[int]] = {loop: [] for loop in self.loops}
        for block in reversed(self._tree.search.postorder):
            loop = self.innermost[block]
            while loop:
                blocks[loop].append(block)
                loop = loop.parent
        return blocks

    def _add(self, loop: Loop) -> None:
        """Walk back from the latches to the header. A loop nested in this one is a single step."""
        self.loops.append(loop)
        self.innermost[loop.header] = loop
        pending = loop.latches.copy()
        while pending:
            block = self._outermost_header(pending.pop())
            if block == loop.header or not self._tree.is_reachable(block):
                continue
            self._absorbed_by[block] = loop.header
            if nested := self.innermost[block]:
                nested.parent = loop
                loop.size += nested.size
            else:
                loop.size += 1
                self.innermost[block] = loop
            pending += self._tree.predecessors[block]

    def _outermost_header(self, block: int) -> int:
        """The header of the outermost loop yet found around `block`, or else the block itself."""
        path = []
        while block in self._absorbed_by:
            path.append(block)
            block = self._absorbed_by[block]
        for passed in path:
            self._absorbed_by[passed] = block
        return block


def is_reducible(tree: DominatorTree) -> bool:
    return LoopForest(tree).is_reducible
