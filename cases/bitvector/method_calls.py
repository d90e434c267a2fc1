"""Each step as calls of an object that has the methods of the reference's `SparseBitVector`."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any, NamedTuple

from llconform.cases.bitvector.steps import Op, Result, Step

Vectors = list[Any]


class Call(NamedTuple):
    method: str
    #: Takes the vectors, the step and the name above.
    convention: Callable[[Vectors, Step, str], Any]


def _alone(vectors: Vectors, step: Step, method: str) -> Any:
    return getattr(vectors[step.a], method)()


def _with_bit(vectors: Vectors, step: Step, method: str) -> Any:
    return getattr(vectors[step.a], method)(step.bit)


def _with_each_bit(vectors: Vectors, step: Step, method: str) -> None:
    call = getattr(vectors[step.a], method)
    for bit in step.bits:
        call(bit)


def _with_vectors(vectors: Vectors, step: Step, method: str) -> Any:
    return getattr(vectors[step.a], method)(*(vectors[number] for number in step.operands[1:]))


def _updating(vectors: Vectors, step: Step, method: str) -> Any:
    changed = _with_vectors(vectors, step, method)
    return changed if step.changed else None


def _constructing(vectors: Vectors, step: Step, method: str) -> None:
    receiver, *arguments = (vectors[number] for number in step.operands[1:])
    vectors[step.a] = getattr(receiver, method)(*arguments)


def _listing(vectors: Vectors, step: Step, method: str) -> list[int]:
    return list(_alone(vectors, step, method))


def _ranking(vectors: Vectors, step: Step, method: str) -> int:
    return sum(1 for _ in takewhile(step.bit.__gt__, _alone(vectors, step, method)))


CALLS: dict[Op, Call] = {
    "set": Call("set", _with_bit),
    "reset": Call("reset", _with_bit),
    "test": Call("test", _with_bit),
    "test_and_set": Call("test_and_set", _with_bit),
    "set_run": Call("set", _with_each_bit),
    "reset_run": Call("reset", _with_each_bit),
    "clear": Call("clear", _alone),
    "iterate": Call("__iter__", _listing),
    "empty": Call("empty", _alone),
    "count": Call("count", _alone),
    "find_first": Call("find_first", _alone),
    "find_last": Call("find_last", _alone),
    "rank": Call("__iter__", _ranking),
    "dump": Call("dump", _alone),
    "equals": Call("__eq__", _with_vectors),
    "intersects": Call("intersects", _with_vectors),
    "contains": Call("contains", _with_vectors),
    "copy": Call("copy", _constructing),
    "assign": Call("assign", _with_vectors),
    "move": Call("move", _constructing),
    "move_assign": Call("move_assign", _with_vectors),
    "or_assign": Call("union_with", _updating),
    "and_assign": Call("intersect_with", _updating),
    "subtract_assign": Call("intersect_with_complement", _updating),
    "subtract_into": Call("assign_difference", _with_vectors),
    "or": Call("__or__", _constructing),
    "and": Call("__and__", _constructing),
    "subtract": Call("__sub__", _constructing),
}


def perform(vectors: Vectors, step: Step) -> Result:
    method, convention = CALLS[step.op]
    result: Result = convention(vectors, step, method)
    return result
