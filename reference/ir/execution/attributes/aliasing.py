"""Metadata that says which accesses do not alias: `!tbaa`, scopes, and invariant memory.

Two accesses that are said not to alias are undefined if they overlap and one of them is a store.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Final, TypeAlias

from llconform.reference.ir.execution.machine import Frame, Machine
from llconform.reference.ir.execution.memory import Allocation, Byte, byte_mask
from llconform.reference.ir.execution.stops import UndefinedBehaviour
from llconform.reference.ir.execution.values import Pointer, Unknown
from llconform.reference.ir.model import (
    ConstantInt,
    Instruction,
    MDNode,
    MDTuple,
    Metadata,
    ValueAsMetadata,
)

#: The scopes that an access is in, and those that it does not alias.
_Scopes: TypeAlias = tuple[frozenset[Metadata], frozenset[Metadata]]
_DEEPEST_TYPE: Final = 64
#: Passes rely on these too. A source that has them is never taken to be defined for certain.
_UNCHECKED: Final = frozenset(
    {"invariant.group", "llvm.access.group", "llvm.mem.parallel_loop_access", "noalias.addrspace"}
)


class AccessHistory:
    """For each object and each tag, the bytes that were accessed and those that were written."""

    def __init__(self) -> None:
        self.masks: dict[Allocation, dict[Any, tuple[int, int]]] = {}
        self.invariant: dict[Allocation, int] = {}
        #: The scopes that have been declared, and the accesses since the last that was repeated.
        self.declared: set[Metadata] = set()
        self.executed: set[Instruction] = set()
        self.before_repeat: AccessHistory | None = None

    def record(self, allocation: Allocation, tag: Hashable, accessed: int, written: int) -> None:
        tags = self.masks.setdefault(allocation, {})
        old = tags.get(tag, (0, 0))
        tags[tag] = old[0] | accessed, old[1] | written

    def conflicts(self, allocation: Allocation, touched: int, writes: bool) -> Iterator[Any]:
        """The tags of the earlier accesses that this one depends on."""
        for tag, (accessed, written) in self.masks.get(allocation, {}).items():
            if touched & (accessed if writes else written):
                yield tag

    def retagged(self, change: Callable[[Any], Hashable]) -> None:
        old, self.masks = self.masks, {}
        for allocation, tags in old.items():
            for tag, masks in tags.items():
                self.record(allocation, change(tag), *masks)


def history_of(machine: Machine) -> AccessHistory:
    machine.history = machine.history or AccessHistory()
    return machine.history


def check_access(frame: Frame, op: Instruction, place: Pointer, size: int, *, writes: bool) -> None:
    """Check an access by `op`, or by a function that it has called."""
    nodes, touched = op.attachments, byte_mask(place.offset, size)
    if "alias.scope" in nodes or "noalias" in nodes:
        _check_scopes(frame, op, place, touched, writes)
    if tag := nodes.get("tbaa"):
        _check_type(frame.machine, tag, place, size, writes)
    fields = _operands(nodes.get("tbaa.struct"))
    for offset, length, field_tag in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        if isinstance(field_tag, MDNode) and _number(offset) + _number(length) <= size:
            _check_type(
                frame.machine, field_tag, place.moved(_number(offset)), _number(length), writes
            )
    if "invariant.load" in nodes and not writes:
        _check_unchanged(frame.machine, place, size)
    for kind in _UNCHECKED.intersection(nodes):
        frame.machine.dispute(f"!{kind} is not checked")


def _check_type(machine: Machine, tag: MDNode, place: Pointer, size: int, writes: bool) -> None:
    history, touched, operands = history_of(machine), byte_mask(place.offset, size), _operands(tag)
    # A type node that starts with its parent is in the format with sizes.
    if len(operands) < 3 or isinstance(next(iter(_operands(operands[0])), None), MDNode):
        machine.dispute("this format of !tbaa is not checked")
        return
    if any(
        _types_differ(tag, each) for each in history.conflicts(place.allocation, touched, writes)
    ):
        raise UndefinedBehaviour(f"{place} is accessed with two !tbaa types that do not alias")
    history.record(place.allocation, tag, touched, touched * writes)
    if any(map(_number, operands[3:4])):
        if writes:
            raise UndefinedBehaviour(f"store to {place}, which !tbaa says is constant")
        _check_unchanged(machine, place, size)


def _check_unchanged(machine: Machine, place: Pointer, size: int) -> None:
    allocation, span = place.allocation, slice(place.offset, place.offset + size)
    if allocation.initial and _differ(allocation.initial[span], allocation.contents[span]):
        raise UndefinedBehaviour(f"an invariant load reads {place}, which has changed")
    set_invariant(machine, place, size, is_invariant=True)


def set_invariant(machine: Machine, place: Pointer, size: int, *, is_invariant: bool) -> None:
    masks, touched = history_of(machine).invariant, byte_mask(place.offset, size)
    masks[place.allocation] = masks.get(place.allocation, 0) & ~touched | touched * is_invariant


def check_invariant(history: AccessHistory, place: Pointer, data: Sequence[Byte]) -> None:
    """Check a store that is about to happen."""
    mask = history.invariant.get(place.allocation, 0) >> place.offset & byte_mask(0, len(data))
    if mask:
        offsets = [offset for offset in range(len(data)) if mask >> offset & 1]
        old = [place.allocation.contents[place.offset + offset] for offset in offsets]
        if _differ(old, [data[offset] for offset in offsets]):
            raise UndefinedBehaviour(f"a store changes {place}, which is invariant")


def _differ(old: Sequence[Byte], new: Sequence[Byte]) -> bool:
    return any(
        a != b and not (isinstance(a, Unknown) and isinstance(b, Unknown))
        for a, b in zip(old, new, strict=True)
    )


def forget(machine: Machine, allocation: Allocation) -> None:
    """The object's lifetime starts again."""
    if machine.history:
        machine.history.masks.pop(allocation, None)
        machine.history.invariant.pop(allocation, None)


def _operands(node: Metadata | None) -> Sequence[Metadata | None]:
    return node.operands if isinstance(node, MDTuple) else ()


def _number(operand: Metadata | None) -> int:
    value = operand.value if isinstance(operand, ValueAsMetadata) else None
    return value.value if isinstance(value, ConstantInt) else 0


def _path(type: Metadata | None, offset: int) -> list[tuple[Metadata, int]]:
    """The types that hold this offset, from a struct through its fields and up to the root."""
    path: list[tuple[Metadata, int]] = []
    while type is not None and len(path) < _DEEPEST_TYPE:
        path.append((type, offset))
        rest = [*_operands(type)[1:], None]
        fields = [(each, _number(at)) for each, at in zip(rest[::2], rest[1::2], strict=False)]
        type, start = next((each for each in fields[::-1] if each[1] <= offset), (None, 0))
        offset -= start
    return path


@lru_cache(maxsize=1024)
def _types_differ(one: MDNode, other: MDNode) -> bool:
    """Whether neither tag's path passes through the other's base type at the other's offset."""
    first, second = (_path(tag[0], _number(tag[2])) for tag in map(_operands, (one, other)))
    if not first or not second or first[-1][0] is not second[-1][0]:
        return False
    return first[0] not in second and second[0] not in first


def _domain(scope: Metadata) -> Metadata | None:
    return (*_operands(scope), None, None)[1]


def _excludes(scopes: frozenset[Metadata], noalias: frozenset[Metadata]) -> bool:
    """Whether, in some domain, all of `scopes` are among `noalias`."""
    return bool(set(map(_domain, scopes & noalias)) - set(map(_domain, scopes - noalias)))


def _scope_list(node: Metadata | None) -> frozenset[Metadata]:
    return frozenset(each for each in _operands(node) if each is not None)


def _check_scopes(
    frame: Frame, op: Instruction, place: Pointer, touched: int, writes: bool
) -> None:
    history = frame.scoped = frame.scoped or AccessHistory()
    scopes, noalias = (_scope_list(op.attachments.get(kind)) for kind in ("alias.scope", "noalias"))

    def is_broken(earlier: AccessHistory) -> bool:
        return any(
            _excludes(scopes, tag[1]) or _excludes(tag[0], noalias)
            for tag in earlier.conflicts(place.allocation, touched, writes)
        )

    problem = f"{place} is accessed in a scope, and by an access that is !noalias with it"
    if is_broken(history):
        raise UndefinedBehaviour(problem)
    if history.before_repeat and is_broken(history.before_repeat):
        frame.machine.dispute(problem)
    history.record(place.allocation, (scopes, noalias), touched, touched * writes)


def note_execution(frame: Frame, op: Instruction) -> None:
    """An instruction with scopes starts.

    A scope without a declaration holds for an unstated stretch, such as one run of a versioned
    loop. So once an instruction repeats, what came before may or may not count.
    """
    history = frame.scoped = frame.scoped or AccessHistory()
    if op in history.executed:
        earlier = history.before_repeat = history.before_repeat or AccessHistory()
        for allocation, tags in history.masks.items():
            for tag, masks in tags.items():
                earlier.record(allocation, _without(tag, history.declared), *masks)
        history.retagged(lambda tag: _without(tag, (tag[0] | tag[1]) - history.declared))
        history.executed.clear()
    history.executed.add(op)


def _without(tag: _Scopes, ended: frozenset[Metadata] | set[Metadata]) -> _Scopes:
    scopes, noalias = tag
    domains = set(map(_domain, scopes & ended))
    return frozenset(each for each in scopes if _domain(each) not in domains), noalias - ended


def declare_scopes(frame: Frame, node: Metadata) -> None:
    """These scopes start anew, and say nothing about earlier accesses."""
    history, scopes = frame.scoped or AccessHistory(), _scope_list(node)
    history.declared |= scopes
    history.retagged(lambda tag: _without(tag, scopes))
    frame.scoped = history
