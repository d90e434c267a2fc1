"""The CFGs of structured code: loop nests with branches, breaks and early returns."""

from llconform.strategies.cfg.regions import Blocks
from llconform.strategies.choices import Choices, Weighted


def loop_nest(
    choices: Choices,
    *,
    max_blocks: int = 16,
    max_depth: int = 3,
    switches: bool = True,
    rotated: float = 0.5,
) -> Blocks:
    """A reducible graph with at least one loop, and about `max_blocks` blocks at most.

    `rotated` is the chance that a loop tests at its latch rather than at its header. In the
    programs written over such a graph, every loop is counted by an induction variable.
    """
    return _Nest(choices, max_blocks, max_depth, switches, rotated).blocks()


class _Nest:
    """Each method continues from a block that has no successors yet, and gives the next such."""

    def __init__(
        self, choices: Choices, max_blocks: int, max_depth: int, switches: bool, rotated: float
    ) -> None:
        self._choices = choices
        self._size = choices.between(min(4, max_blocks), max_blocks)
        self._max_depth = max_depth
        self._switches = switches
        # Rotated comes first, as the simplest: it needs no block for its body.
        self._rotated = Weighted([(percent := round(100 * rotated), True), (100 - percent, False)])
        self._graph: list[list[int]] = [[]]
        #: The latch and the exit of each loop around the point of writing.
        self._loops: list[tuple[int, int]] = []

    def blocks(self) -> Blocks:
        self._sequence(self._loop(0))
        return tuple(map(tuple, self._graph))

    def _new(self) -> int:
        self._graph.append([])
        return len(self._graph) - 1

    def _branch(self, block: int, *targets: int) -> None:
        self._graph[block] = self._choices.shuffled(targets)

    def _sequence(self, block: int) -> int:
        choices = self._choices
        for _ in choices.repeat(1, 3):
            if len(self._graph) + 2 > self._size:
                continue
            if len(self._loops) < self._max_depth and choices.chance(0.35):
                block = self._loop(block)
            elif self._loops and choices.chance(0.3):
                block = self._jump(block)
            else:
                block = self._alternatives(block)
        return block

    def _loop(self, block: int) -> int:
        choices = self._choices
        header, latch, after = self._new(), self._new(), self._new()
        self._branch(block, header, *[after] * choices.chance(0.2))
        if choices.weighted(self._rotated):
            body = header
            self._branch(latch, header, after)
        else:
            body = self._new()
            self._branch(header, body, after)
            self._branch(latch, header)
        self._loops.append((latch, after))
        self._branch(self._sequence(body), latch)
        self._loops.pop()
        return after

    def _jump(self, block: int) -> int:
        """A `continue` or `break` of any loop around, or a `return`."""
        rest = self._new()
        leaves = self._choices.chance(0.2)
        target = self._new() if leaves else self._choices.pick(self._choices.pick(self._loops))
        self._branch(block, rest, target)
        return rest

    def _alternatives(self, block: int) -> int:
        choices = self._choices
        count = choices.between(2, 4) if self._switches and choices.chance(0.25) else 0
        arms = [self._new() for _ in range(count or choices.between(1, 2))]
        join = self._new()
        skips = len(arms) == 1 or (count and choices.chance(0.5))
        self._branch(block, *arms, *[join] * skips)
        for arm in arms:
            self._branch(self._sequence(arm) if choices.chance(0.3) else arm, join)
        return join
