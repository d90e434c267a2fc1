"""The opcodes and control flow of printed text, read off its lines without parsing it."""

import re
from itertools import islice

from llconform.cases.cfg.shapes import Shape, shapes_of
from llconform.cases.ir_text.tokens import NAME
from llconform.reference.graph import DominatorTree, LoopForest

#: The successors of each block, by name, the entry first.
Graph = dict[str, list[str]]

_OPCODE = re.compile(rf"\n  (?:%{NAME} = )?(?:(?:must|no)?tail )?([a-z_]+)")
_BODY = re.compile(r"^define .*\n((?:(?!\}).*\n)*)", re.MULTILINE)
_LABEL = re.compile(rf"\n({NAME}):")
_INSTRUCTION = re.compile(rf"^ +(?:(%{NAME}) = )?(.*)", re.MULTILINE)
_LOCAL = re.compile(f"%{NAME}")
_TARGET = re.compile(rf"label %({NAME})")


def opcodes(text: str) -> list[str]:
    """One for each instruction."""
    return _OPCODE.findall(text)


def graphs(text: str) -> list[Graph]:
    """One for each function that is defined."""
    found = []
    for body in _BODY.findall(text):
        entry, *rest = _LABEL.split(f"\n{body}")
        pieces = iter(["<entry>", entry, *rest] if entry.strip() or not rest else rest)
        graph = {name: _TARGET.findall(block) for name, block in zip(pieces, pieces, strict=True)}
        found.append({name: [t for t in targets if t in graph] for name, targets in graph.items()})
    return found


def has_use_above_definition(text: str) -> bool:
    """Whether an instruction other than a phi uses a result that is defined further down."""
    for body in _BODY.findall(text):
        used: set[str] = set()
        for result, operation in _INSTRUCTION.findall(body):
            if not operation.startswith("phi "):
                used.update(_LOCAL.findall(operation))
            if result in used:
                return True
    return False


def shapes(graph: Graph) -> frozenset[Shape]:
    if not any(graph.values()) and not any(islice(graph, 1, None)):
        return frozenset()
    number = {name: position for position, name in enumerate(graph)}
    tree = DominatorTree([[number[target] for target in targets] for targets in graph.values()])
    return shapes_of(tree, LoopForest(tree))
