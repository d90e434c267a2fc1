"""Changing an input so that a value in its run becomes what a comparison asks for.

The wanted value is passed back through the steps that computed it, each one inverted, until it
reaches an argument, a byte of an object, or the result of a declared function.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import Any, Final, NamedTuple

from llconform.reference.ir.execution import Pointer
from llconform.reference.ir.execution.values import ones
from llconform.reference.ir.model import (
    I1,
    Argument,
    CallBase,
    Compare,
    Function,
    Instruction,
    Phi,
    Switch,
    Type,
    Value,
)
from llconform.strategies import numbers
from llconform.strategies.choices import Choices
from llconform.strategies.inputs.drawing import Drawer
from llconform.strategies.inputs.inversion import operand_for
from llconform.strategies.inputs.pairs import Trial
from llconform.strategies.inputs.tracing import Step

_MOST_STEPS: Final = 2000
_MOST_INVERSIONS: Final = 60
_MOST_CASES: Final = 32


@dataclass(eq=False)
class Node:
    """A value in one run: an argument or an instruction's result, and what it was computed from."""

    value: Value
    datum: Any
    operands: tuple[Any, ...] = ()
    #: For each operand, or None for a constant.
    sources: "tuple[Node | None, ...]" = ()
    #: It is only a copy: of a phi's entry, of what was stored, or of what a callee returned.
    copy_of: "Node | None" = None


class Goal(NamedTuple):
    node: Node
    #: None for a scalar.
    lane: int | None
    wanted: int
    #: What it is for. One purpose is only worth a few tries.
    purpose: tuple[Instruction, int]


class Dataflow:
    def __init__(self, entry: Function, trial: Trial, steps: list[Step]) -> None:
        steps = steps[:_MOST_STEPS]
        self._entry, self._trial = entry, trial
        self.nodes = [Node(each, trial.arguments[each.index]) for each in entry.arguments]
        self._arguments = {node.value: node for node in self.nodes}
        self._frames: dict[int, dict[Value, Node]] = {}
        self._stored: dict[tuple[int, int], Node | None] = {}
        self._previous: Step | None = None
        for step in steps:
            self._add(step)
            self._previous = step

    def _add(self, step: Step) -> None:
        frame, op, operands, result = step
        is_entry = frame.function is self._entry
        if id(frame) not in self._frames:
            own = (Node(each, frame.get(each)) for each in frame.function.arguments)
            arguments = self._arguments.values() if is_entry else own
            self._frames[id(frame)] = {node.value: node for node in arguments}
        values = self._frames[id(frame)]
        node = Node(op, result, operands, tuple(map(values.get, op.operands)))
        if isinstance(op, Phi):
            node.copy_of = next((s for s in node.sources if s and s.datum == result), None)
        elif op.opcode == "store" and isinstance(operands[1], Pointer):
            self._stored[_place(operands[1])] = node.sources[0]
        elif op.opcode == "load" and isinstance(operands[0], Pointer):
            node.copy_of = self._stored.get(_place(operands[0]))
        elif isinstance(op, CallBase) and self._previous and self._previous.frame is not frame:
            self._link_callee(node, self._frames[id(self._previous.frame)])
        values[op] = node
        self.nodes.append(node)

    def _link_callee(self, call: Node, values: dict[Value, Node]) -> None:
        for value, node in values.items():
            if isinstance(value, Argument):
                if value not in self._arguments and value.index < len(call.sources):
                    node.copy_of = call.sources[value.index]
            elif node.datum == call.datum and any(_is_return(each) for each in value.users):
                call.copy_of = node

    def goals(self, choices: Choices) -> Iterator[Goal]:
        """Each comparison at its boundary and on both sides of it, and each case of a switch."""
        for node in self.nodes:
            op = node.value
            if isinstance(op, Compare) and len(node.operands) == 2:
                for side in choices.shuffled((0, 1)):
                    source, other = node.sources[side], node.operands[1 - side]
                    lane = choices.below(len(other)) if isinstance(other, tuple) else None
                    if source and isinstance(bound := _lane(other, lane), int):
                        for shift in (1, -1, 0):
                            yield Goal(source, lane, bound + shift, (op, shift))
                        break
            for user in op.users:
                if isinstance(user, Switch):
                    for number, (case, _) in enumerate(user.cases[:_MOST_CASES]):
                        yield Goal(node, None, case.value, (user, number))

    def flipping_goals(self, covered: Container[object]) -> list[Goal]:
        """Conditions with values that no run has given them yet. `covered` has the others."""
        return [
            Goal(node, None, 1 - node.datum, (op, 0))
            for node in self.nodes
            if isinstance(op := node.value, Instruction)
            and op.type is I1
            and isinstance(node.datum, int)
            and (op, 1 - node.datum) not in covered
        ]

    def boundary_goal(self, choices: Choices) -> Goal | None:
        """Some value at one of its type's extremes, where flags and divisions turn."""
        node = choices.pick(self.nodes) if self.nodes else None
        if node is None or not isinstance(op := node.value, Instruction):
            return None
        type = op.type.scalar
        if not type.primitive_bits or type.is_aggregate:
            return None
        lane = choices.below(len(node.datum)) if isinstance(node.datum, tuple) else None
        wanted = choices.pick(numbers.extremes(type)) + choices.pick((0, 0, 0, 1, -1))
        return Goal(node, lane, wanted, (op, 0))

    def solved(self, goal: Goal, drawer: Drawer, choices: Choices) -> Trial | None:
        """An input that should meet the goal, unless the change also alters the path to it."""
        pending = [goal[:3]]
        for _ in range(_MOST_INVERSIONS):
            if not pending:
                break
            node, lane, wanted = pending.pop()
            while node.copy_of and node.copy_of.value.type is node.value.type:
                node = node.copy_of
            type = node.value.type.scalar
            wanted &= ones(type.primitive_bits)
            if not type.primitive_bits or isinstance(node.datum, tuple) != (lane is not None):
                continue
            if trial := self._assigned(node, lane, type, wanted, drawer, choices):
                return trial
            pending += choices.shuffled(_demands(node, lane, wanted))
        return None

    def _assigned(
        self,
        node: Node,
        lane: int | None,
        type: Type,
        wanted: int,
        drawer: Drawer,
        choices: Choices,
    ) -> Trial | None:
        """If the input decides this value itself."""
        trial, value = self._trial, node.value
        if isinstance(value, Argument) and self._arguments.get(value) is node:
            if lane is None:
                return trial.with_argument(value.index, wanted)
            lanes = (*node.datum[:lane], wanted, *node.datum[lane + 1 :])
            return trial.with_argument(value.index, lanes)
        if isinstance(value, CallBase) and not _name_of(value).startswith("llvm."):
            # Only some seeds make a call return what is offered.
            seed = trial.environment.seed + 4 * choices.below(100)
            world = replace(trial.environment, seed=seed, results=(wanted,))
            return replace(trial, environment=world)
        if _name_of(value) == "load" and isinstance(pointer := node.operands[0], Pointer):
            name, data = pointer.allocation.name, drawer.bytes_of(type, wanted)
            offset = pointer.offset + (lane or 0) * len(data)
            if name in trial.buffers and 0 <= offset <= len(trial.buffers[name].data) - len(data):
                return trial.with_bytes(name, offset, data)
        return None


def _demands(node: Node, lane: int | None, wanted: int) -> Iterator[tuple[Node, int | None, int]]:
    """Values for single operands, any one of which would do."""
    op, name = node.value, _name_of(node.value)
    if not isinstance(op, Instruction):
        return
    sources, operands = node.sources, [_lane(each, lane) for each in node.operands]
    if name == "select":
        if isinstance(operands[0], int) and (arm := sources[2 - operands[0]]):
            yield arm, lane, wanted
        if sources[0] and wanted in operands[1:]:
            yield sources[0], lane, int(operands[1] == wanted)
    elif name == "extractelement":
        if sources[0] and isinstance(operands[1], int) and operands[1] < len(node.operands[0]):
            yield sources[0], operands[1], wanted
    elif isinstance(op, Compare):
        relation = op.predicate[-2:]
        for side, (source, other) in enumerate(zip(sources, operands[::-1], strict=True)):
            if source and isinstance(other, int):
                holds_if_equal = relation in ("eq", "ge", "le")
                above = ((relation[0] == "g") == bool(wanted)) != bool(side)
                yield source, lane, other + (0 if holds_if_equal == wanted else 2 * above - 1)
    else:
        numeric = operands[: op.argument_count] if isinstance(op, CallBase) else operands
        if all(isinstance(each, int) for each in numeric):
            for index, source in enumerate(sources[: min(2, len(numeric))]):
                if source and (type := source.value.type.scalar).primitive_bits:
                    found = operand_for(name, op.type.scalar, type, index, numeric, wanted)
                    if found is not None and found != numeric[index]:
                        yield source, lane, found


def _lane(datum: Any, lane: int | None) -> Any:
    is_there = isinstance(datum, tuple) and lane is not None and lane < len(datum)
    return datum[lane] if is_there else datum


def _name_of(value: Value) -> str:
    """The opcode; for a call, the callee's name without an intrinsic's types."""
    if isinstance(value, CallBase) and isinstance(value.callee, Function):
        return ".".join(value.callee.name.split(".")[:2])
    return value.opcode if isinstance(value, Instruction) else ""


def _place(pointer: Pointer) -> tuple[int, int]:
    return id(pointer.allocation), pointer.offset


def _is_return(user: object) -> bool:
    return isinstance(user, Instruction) and user.opcode == "ret"
