"""Lays a CFG out for the page: blocks in listing order, forward edges right, back edges left."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from llconform.reference.graph.traversal import reachable

MOST_BLOCKS = 40
_ROW = 54
_BOX_HEIGHT = 28
_LONGEST_LABEL = 18


@dataclass(frozen=True)
class Box:
    label: str
    y: int
    is_dead: bool


@dataclass(frozen=True)
class Drawing:
    """Boxes are centred on x = 0."""

    view_box: tuple[int, int, int, int]
    box_width: int
    box_height: int
    boxes: list[Box]
    #: SVG path data, one per edge.
    edges: list[str]


def draw(successors: Mapping[str, Sequence[str]] | None) -> Drawing | None:
    if not successors or len(successors) > MOST_BLOCKS:
        return None
    rows = {block: row for row, block in enumerate(successors)}
    half = 16 + 4 * min(_LONGEST_LABEL, max(map(len, rows)))
    edges, reach = [], 0
    for block, targets in successors.items():
        repeats: Counter[str] = Counter()
        for target in filter(rows.__contains__, targets):
            start, end = _ROW * rows[block], _ROW * rows[target]
            if end - start == _ROW and not repeats[target]:
                edges.append(f"M0,{start + _BOX_HEIGHT // 2} V{end - _BOX_HEIGHT // 2}")
            else:
                side = 1 if end > start else -1
                bulge = 30 + min(150, abs(end - start) // 4) + 14 * min(4, repeats[target])
                near, far, spread = side * half, side * (half + bulge), 14 * (start == end)
                start, end, reach = start + 6, end - 6, max(reach, bulge)
                edges.append(
                    f"M{near},{start} C{far},{start + spread} {far},{end - spread} {near},{end}"
                )
            repeats[target] += 1
    live = reachable([[rows[t] for t in targets if t in rows] for targets in successors.values()])
    boxes = [
        Box(block[:_LONGEST_LABEL], _ROW * row, row not in live) for block, row in rows.items()
    ]
    left = half + reach + 4
    return Drawing(
        (-left, -_ROW // 2, 2 * left, _ROW * len(rows)), 2 * half, _BOX_HEIGHT, boxes, edges
    )
