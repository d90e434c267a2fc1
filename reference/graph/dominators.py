"""Dominators: a block dominates another if every path from the entry to that one passes it.

The algorithm is Lengauer and Tarjan's simple one, which takes O(edges * log(blocks)) on any graph.
"""

from mypy_extensions import mypyc_attr

from llconform.reference.graph.edges import Successors, predecessors
from llconform.reference.graph.traversal import DepthFirstSearch


@mypyc_attr(allow_interpreted_subclasses=True)
class DominatorTree:
    """The dominators of the blocks that `root` reaches."""

    def __init__(
        self, successors: Successors, root: int = 0, sources: Successors | None = None
    ) -> None:
        """`sources` has each block's predecessors, for a caller that knows them already."""
        self.successors = successors
        self.predecessors = sources or predecessors(successors)
        self.search = DepthFirstSearch(successors, root)
        #: Each block's immediate dominator. The root and dead blocks have none.
        self.idom = _immediate_dominators(self.search, self.predecessors)
        #: Where each block's subtree starts in a preorder of the tree, and its size: 0 if dead.
        self._first: list[int] = []
        self._size: list[int] = []

    def is_reachable(self, block: int) -> bool:
        return block in self.search.parent

    def dominates(self, dominator: int, block: int) -> bool:
        """In constant time. A block dominates itself, and every block dominates a dead one."""
        if not self._size:
            self._number_subtrees()
        first, size = self._first, self._size
        return not size[block] or 0 <= first[block] - first[dominator] < size[dominator]

    def _number_subtrees(self) -> None:
        size = [0] * len(self.idom)
        offset = [0] * len(self.idom)
        # The search meets a block's dominators before the block, and leaves them after it.
        for block in self.search.postorder:
            size[block] += 1
            if (idom := self.idom[block]) is not None:
                offset[block] = size[idom] + 1
                size[idom] += size[block]
        first = [0] * len(self.idom)
        for block in self.search.preorder:
            if (idom := self.idom[block]) is not None:
                first[block] = first[idom] + offset[block]
        self._first, self._size = first, size


def _immediate_dominators(search: DepthFirstSearch, predecessors: Successors) -> list[int | None]:
    # A block's semidominator is the earliest block with a path to it through later blocks only.
    # Blocks are taken from the last in preorder to the first, and then linked to their parents.
    number = [-1] * len(predecessors)
    for position, block in enumerate(search.preorder):
        number[block] = position
    semi = number.copy()
    forest = _LinkedBlocks(semi)
    semidominated: dict[int, list[int]] = {}
    # A block whose immediate dominator is not its semidominator shares that of an ancestor.
    shares_with: dict[int, int] = {}
    idom: list[int | None] = [None] * len(predecessors)

    parents, ancestor = search.parent, forest.ancestor
    for block in search.preorder[:0:-1]:
        parent, own = parents[block], number[block]
        earliest = number[parent]
        for source in predecessors[block]:
            if number[source] > own:
                source = forest.least_semi_above(source)
            if 0 <= semi[source] < earliest:
                earliest = semi[source]
        semi[block] = earliest
        ancestor[block] = parent
        if earliest == number[parent]:
            idom[block] = parent
        else:
            semidominated.setdefault(search.preorder[earliest], []).append(block)
        if parent not in semidominated:
            continue
        for waiting in semidominated.pop(parent):
            least = forest.least_semi_above(waiting)
            if semi[least] < semi[waiting]:
                shares_with[waiting] = least
            else:
                idom[waiting] = parent

    for block in sorted(shares_with, key=number.__getitem__):
        idom[block] = idom[shares_with[block]]
    return idom


class _LinkedBlocks:
    """The part of the search tree that has been processed, with its paths compressed."""

    def __init__(self, semi: list[int]) -> None:
        self.ancestor: dict[int, int] = {}
        self._semi = semi
        # The block of least semidominator from each block up to, but not including, its ancestor.
        self._least = list(range(len(semi)))

    def least_semi_above(self, block: int) -> int:
        """Of a linked block and its linked ancestors, the one with the earliest semidominator."""
        ancestor, least, semi = self.ancestor, self._least, self._semi
        if ancestor[block] not in ancestor:
            return least[block]
        path = []
        above = block
        while ancestor[above] in ancestor:
            path.append(above)
            above = ancestor[above]
        for below in reversed(path):
            if semi[least[above]] < semi[least[below]]:
                least[below] = least[above]
            ancestor[below] = ancestor[above]
            above = below
        return least[block]
