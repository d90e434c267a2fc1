"""Making one pointer of an input point into the object of another, as the end of a range does."""

from collections.abc import Iterator
from dataclasses import replace

from llconform.reference.ir.execution import Pointer, Reference
from llconform.reference.ir.model import Argument, Instruction
from llconform.strategies.choices import Choices
from llconform.strategies.inputs.pairs import Trial
from llconform.strategies.inputs.solving import Dataflow, Node


def related_pointers(flow: Dataflow) -> list[tuple[Node, Pointer]]:
    """Of two pointers that the run compares or subtracts: where one is from, and the other."""
    return [each for node in flow.nodes for each in _related(node)]


def _related(node: Node) -> Iterator[tuple[Node, Pointer]]:
    if _opcode(node) == "icmp":
        sides = list(zip(node.sources, node.operands, strict=True))
    elif _opcode(node) == "sub":
        casts = [each for each in node.sources if each and _opcode(each) == "ptrtoint"]
        sides = [(each.sources[0], each.operands[0]) for each in casts]
    else:
        return
    if len(sides) == 2:
        for (source, _), (_, other) in (sides, sides[::-1]):
            if source and isinstance(other, Pointer):
                yield source, other


def pointing_near(node: Node, other: Pointer, trial: Trial, choices: Choices) -> Trial | None:
    """An input on which `node` is at `other`, or a few elements on."""
    offset = other.offset + choices.pick((0, 0, 1, 2, 3, 4, 8)) * choices.pick((1, 4, 8, 8))
    while True:
        base = node.operands[0] if node.operands else None
        if node.copy_of:
            node = node.copy_of
        elif _opcode(node) in ("getelementptr", "bitcast") and node.sources[0]:
            if isinstance(base, Pointer) and isinstance(node.datum, Pointer):
                offset -= node.datum.offset - base.offset
            node = node.sources[0]
        else:
            break
    name = other.allocation.name
    if name not in trial.buffers or not 0 <= offset <= len(trial.buffers[name].data):
        return None
    is_argument = name.startswith("argument ")
    reference = Reference(int(name.removeprefix("argument ")) if is_argument else name, offset)
    if isinstance(node.value, Argument):
        index = node.value.index
        is_own = index < len(trial.arguments) and node.datum is trial.arguments[index]
        if is_own and reference.to != index and not _is_pointed_at(index, trial):
            return trial.with_argument(index, reference)
    elif _opcode(node) == "load" and isinstance(base, Pointer):
        holder = trial.buffers.get(base.allocation.name)
        if holder and node.datum is not None:  # The load was in bounds.
            others = (each for each in holder.pointers if abs(each[0] - base.offset) >= 4)
            pointers = (*others, (base.offset, reference))
            return trial.with_buffer(base.allocation.name, replace(holder, pointers=pointers))
    return None


def _is_pointed_at(index: int, trial: Trial) -> bool:
    pending = [
        *trial.arguments,
        *(to for each in trial.buffers.values() for _, to in each.pointers),
    ]
    for each in pending:
        if isinstance(each, tuple):
            pending += each
    return any(isinstance(each, Reference) and each.to == index for each in pending)


def _opcode(node: Node) -> str:
    return node.value.opcode if isinstance(node.value, Instruction) else ""
