"""Marks which statements of the reference run, and which of their conditional parts."""

import ast
import builtins
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

from sources import ROOT, import_afresh, reference_files

_MARK = "__reached__"


class Probe(NamedTuple):
    number: int
    start: tuple[int, int]
    end: tuple[int, int]


class _Prober(ast.NodeTransformer):
    def __init__(self, first: int) -> None:
        self._first = first
        self.probes: list[Probe] = []

    def _mark(self, node: ast.stmt | ast.expr) -> ast.expr:
        number = self._first + len(self.probes)
        first = next(iter(getattr(node, "decorator_list", ())), None)
        start = (first.lineno, 0) if first else (node.lineno, node.col_offset)
        self.probes.append(Probe(number, start, (node.end_lineno or 0, node.end_col_offset or 0)))
        return ast.Call(ast.Name(_MARK, ast.Load()), [ast.Constant(number)], [])

    def _marked(self, node: ast.expr) -> ast.expr:
        return ast.copy_location(ast.BoolOp(ast.Or(), [self._mark(node), node]), node)

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        match node:
            case ast.Expr(ast.Constant()) | ast.Import() | ast.ImportFrom():
                pass
            case ast.stmt():
                return [ast.copy_location(ast.Expr(self._mark(node)), node), node]
            case ast.IfExp():
                node.body, node.orelse = self._marked(node.body), self._marked(node.orelse)
            case ast.BoolOp():
                node.values[1:] = map(self._marked, node.values[1:])
            case ast.Lambda():
                node.body = self._marked(node.body)
        return node


def _probed() -> Iterator[tuple[str, CodeType, list[Probe]]]:
    count = 0
    for file, text in reference_files().items():
        prober = _Prober(count)
        tree = ast.fix_missing_locations(prober.generic_visit(ast.parse(text)))
        count += len(prober.probes)
        yield file, compile(tree, ROOT / file, "exec"), prober.probes


class Probes:
    """Once this is made, the kit imports with probes in it."""

    def __init__(self) -> None:
        probed = list(_probed())
        self.by_file = {file: probes for file, _, probes in probed}
        self._reached: set[int] = set()
        setattr(builtins, _MARK, self._reached.add)
        import_afresh({file: code for file, code, _ in probed}.get)

    def take(self) -> int:
        """A bit for each probe that was reached since the last time."""
        bits = sum(1 << number for number in self._reached)
        self._reached.clear()
        return bits
