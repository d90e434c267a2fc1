"""The instruction at which a function and its rewritten form part ways."""

from collections import Counter
from typing import Final

from llconform.cases.exec.features import operation_of
from llconform.cases.transforms.patterns import class_of
from llconform.reduce.ir.dead_code import has_effect
from llconform.reference.ir.model import (
    Argument,
    Block,
    CallBase,
    Function,
    GlobalValue,
    Instruction,
    Module,
    Value,
)

_Roots = tuple[Value, Value] | None
_ANOTHER_VALUE: Final = "another value"
SWAPPED: Final = "operands are swapped"


def rewrite_between(before: Module, after: Module, entry: str) -> str:
    """Such as `select becomes and-or`. Empty if only claims or the control flow have changed."""
    for old in sorted(before.functions, key=lambda each: each.name != entry):
        new = after.get(old.name)
        if not isinstance(new, Function) or len(list(old)) != len(list(new)):
            continue
        if words := _Comparison(old, new).rewrite():
            return words
    return ""


def _effects(function: Function) -> list[Instruction]:
    return [op for op in function.instructions() if op.is_terminator or has_effect(op)]


def _name(value: Value) -> str:
    if isinstance(value, Instruction):
        return class_of(operation_of(value))
    return _ANOTHER_VALUE if isinstance(value, Argument | GlobalValue) else "a constant"


def _shape(op: Instruction) -> tuple[object, ...]:
    return operation_of(op), getattr(op, "predicate", ""), str(op.type), len(op.operands)


def _operands(op: Instruction) -> list[Value]:
    return op.arguments if isinstance(op, CallBase) else op.operands


class _Comparison:
    def __init__(self, old: Function, new: Function) -> None:
        self._old, self._new = old, new
        self._roots: dict[tuple[Value, Value], _Roots] = {}

    def rewrite(self) -> str:
        before, after = _effects(self._old), _effects(self._new)
        if len(before) != len(after):
            old, new = Counter(map(_name, before)), Counter(map(_name, after))
            return "" if new - old else f"{min(old - new)} is removed"
        roots = next(filter(None, map(self._root, before, after)), None)
        if roots is None or not isinstance(roots[0], Instruction) or roots[0].is_terminator:
            return ""
        if self._is_commuted(*roots):
            return SWAPPED
        is_old = any(self._root(each, roots[1]) is None for each in self._old.instructions())
        return f"{_name(roots[0])} becomes {_ANOTHER_VALUE if is_old else _name(roots[1])}"

    def _is_commuted(self, old: Value, new: Value) -> bool:
        if not (isinstance(old, CallBase) and isinstance(new, CallBase)):
            return False
        swapped = [*new.arguments[1::-1], *new.arguments[2:]]
        return _shape(old) == _shape(new) and not any(map(self._root, old.arguments, swapped))

    def _root(self, old: Value, new: Value) -> _Roots:
        """The lowest pair that holds all differences. None if they compute the same."""
        if not (isinstance(old, Instruction) and isinstance(new, Instruction)):
            return None if _is_same_leaf(old, new) else (old, new)
        if _shape(old) != _shape(new):
            return old, new
        if (old, new) not in self._roots:
            self._roots[old, new] = None  # Round a loop, it is taken to be the same.
            below = {*filter(None, map(self._root, _operands(old), _operands(new)))}
            only = below.pop() if len(below) == 1 else None
            is_lower = only is not None and isinstance(only[0], Instruction)
            self._roots[old, new] = only if is_lower else (old, new) if only or below else None
        return self._roots[old, new]


def _is_same_leaf(old: Value, new: Value) -> bool:
    if isinstance(old, Argument) and isinstance(new, Argument):
        return old.index == new.index
    if isinstance(old, GlobalValue) and isinstance(new, GlobalValue):
        return old.name == new.name
    return old is new or (isinstance(old, Block) and isinstance(new, Block))
