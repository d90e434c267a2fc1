"""Drawing a whole input: arguments, the objects that they lead to, and the world outside."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Final, NamedTuple, cast

from llconform.reference.ir.execution import (
    POISON,
    UNDEF,
    Argument,
    Buffer,
    Environment,
    Reference,
)
from llconform.reference.ir.execution.values import ones
from llconform.reference.ir.model import (
    I8,
    ArrayType,
    Compare,
    Function,
    GlobalValue,
    GlobalVariable,
    Module,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from llconform.strategies import numbers
from llconform.strategies.choices import Choices
from llconform.strategies.inputs.pairs import Pair, Trial
from llconform.strategies.inputs.scalars import Scalars, Spread
from llconform.strategies.inputs.shapes import LARGEST_BUFFER, Placement, Shape
from llconform.strategies.inputs.uses import globals_used_by

_MOST_LANES: Final = 1 << 12
_MOST_OBJECTS: Final = 24
_USUAL_SIZE: Final = 64
_MOST_ROOM: Final = 1 << 13
_USUAL_ALIGN: Final = 16


class NoInputs(Exception):
    """No value can be made for a parameter."""


class Drawn(NamedTuple):
    trial: Trial
    placements: Mapping[str, Placement]
    spread: Spread = Spread.WIDE


@dataclass
class _Draft:
    """One input in the making."""

    spread: Spread
    vscale: int
    #: The chance of null, of aliasing, and of too few bytes or too little alignment.
    risk: float
    #: The chance that a scalar is poison or `undef`.
    indefinite: float
    #: The chance that a pointer in memory is null, as at the end of a list.
    nulls: float = 0.0
    objects: dict[str, Buffer] = field(default_factory=dict)
    placements: dict[str, Placement] = field(default_factory=dict)
    pointers: list[Reference] = field(default_factory=list)
    numbers: dict[Type, list[int]] = field(default_factory=dict)


class Drawer:
    def __init__(self, pair: Pair, choices: Choices) -> None:
        self._pair, self._choices, self._layout = pair, choices, pair.layout
        self.scalars = Scalars(pair, choices)
        self._shapes = [
            Shape.promised_by(each.attributes, pair.layout) for each in pair.source.arguments
        ]
        self._variables = {
            each: Shape()
            for each in pair.comparison.variables
            if each.name and each.value_type.is_sized and not each.value_type.is_scalable
        }
        has_pointers = any(_has_pointers(each.type) for each in pair.source.arguments)
        self._globals = [
            Reference(f"@{each.name}")
            for each in dict.fromkeys(globals_used_by(pair.source) + globals_used_by(pair.target))
            if _can_be_passed(each, pair)
        ][:_MOST_OBJECTS]
        comparison = pair.comparison
        self._has_world = has_pointers or comparison.uses_memory or comparison.calls_outside

    def draw(self, spread: Spread, *, risk: float, indefinite: float = 0.0) -> Drawn:
        choices, comparison = self._choices, self._pair.comparison
        draft = _Draft(spread, choices.pick(comparison.vscales), risk, indefinite)
        draft.nulls = choices.pick((0.0, 0.1, 0.3))
        if risk:
            draft.pointers += choices.several(self._globals, 0, 2) if self._globals else []
        arguments = tuple(self._argument(draft, index) for index in range(len(self._shapes)))
        share = choices.pick((0.0, 0.5, 1.0, 1.0))
        variables = {}
        for variable, shape in self._variables.items():
            draft.placements[f"@{variable.name}"] = Placement(shape)
            # One that no run has touched would only cost time.
            if shape.sizes and choices.chance(share):
                variables[variable.name] = self._variable(draft, variable, shape)
        results = choices.shuffled(self.scalars.integers)[:8] if comparison.calls_outside else []
        environment = Environment(
            seed=self._seed(risk),
            variables=variables,
            objects=draft.objects,
            results=tuple(each & ones(64) for each in results if spread is Spread.WIDE),
            vscale=draft.vscale,
        )
        return Drawn(Trial(arguments, environment), draft.placements, spread)

    def _seed(self, risk: float) -> int:
        """With one of the form 4n + 1, declared functions do nothing but return."""
        if not self._has_world:
            return 0
        return 1 + 4 * self._choices.below(250) + (self._choices.below(4) if risk else 0)

    def mutated(self, drawn: Drawn, *, indefinite: float) -> Drawn:
        """With one thing changed, so that it may still meet the source's preconditions."""
        choices, trial = self._choices, drawn.trial
        draft = _Draft(choices.pick(list(Spread)), trial.environment.vscale, 0.0, indefinite)
        parameters = [each for each in self._pair.source.arguments if not _has_pointers(each.type)]
        fields = [
            (name, lead + offset, type)
            for name, (shape, lead) in drawn.placements.items()
            if name in trial.buffers
            for offset, type in shape.fields.items()
            if type.primitive_bits
            and 0 <= lead + offset <= len(trial.buffers[name].data) - self._layout.store_size(type)
        ]
        if parameters and choices.chance(0.6 if fields or self._has_world else 1.0):
            parameter = choices.pick(parameters)
            draft.indefinite *= "noundef" not in parameter.attributes
            value = self._value(draft, parameter.type, Shape())
            trial = trial.with_argument(parameter.index, value)
        elif fields and choices.chance(0.7):
            name, offset, type = choices.pick(fields)
            trial = trial.with_bytes(name, offset, self.bytes_of(type, self._number(draft, type)))
        else:
            trial = replace(trial, environment=replace(trial.environment, seed=self._seed(1.0)))
        return Drawn(trial, drawn.placements)

    def bytes_of(self, type: Type, bits: int) -> bytes:
        order = "big" if self._layout.big_endian else "little"
        return bits.to_bytes(self._layout.store_size(type), order)  # type: ignore[arg-type]

    def _argument(self, draft: _Draft, index: int) -> Argument:
        parameter, shape = self._pair.source.arguments[index], self._shapes[index]
        indefinite = draft.indefinite * ("noundef" not in parameter.attributes)
        draft = replace(draft, indefinite=indefinite)
        if isinstance(parameter.type, PointerType) and not self._choices.chance(indefinite):
            return self._pointer(draft, shape, index)
        return self._value(draft, parameter.type, shape)

    def _value(self, draft: _Draft, type: Type, shape: Shape) -> Argument:
        choices = self._choices
        if isinstance(type, StructType):
            return tuple(self._value(draft, each, shape) for each in type.elements)
        if isinstance(type, (VectorType, ArrayType)):
            count = type.count * (
                draft.vscale if isinstance(type, VectorType) and type.scalable else 1
            )
            if count > _MOST_LANES:
                raise NoInputs(f"an argument has more than {_MOST_LANES} elements")
            if choices.chance(0.15):
                return (self._value(draft, type.element, shape),) * count
            return tuple(self._value(draft, type.element, shape) for _ in range(count))
        if not (isinstance(type, PointerType) or type.primitive_bits):
            raise NoInputs(f"no input can be made of the type {type}")
        if draft.indefinite and choices.chance(draft.indefinite):
            return POISON if choices.chance(0.5) else UNDEF
        return (
            self._pointer(draft, shape)
            if isinstance(type, PointerType)
            else self._number(draft, type)
        )

    def _number(self, draft: _Draft, type: Type) -> int:
        """Now and then next to an earlier one, since many conditions relate two values."""
        earlier = draft.numbers.setdefault(type, [])
        if earlier and draft.spread is Spread.WIDE and self._choices.chance(0.2):
            number = numbers.neighbour(self._choices, type, self._choices.pick(earlier))
            assert isinstance(number, int)
            return number
        earlier.append(self.scalars.draw(type, draft.spread))
        return earlier[-1]

    def _pointer(
        self, draft: _Draft, shape: Shape, index: int | None = None
    ) -> Buffer | Reference | int:
        """An argument, if it has an `index`."""
        choices, is_full = self._choices, len(draft.placements) >= _MOST_OBJECTS and index is None
        if draft.pointers and choices.chance(0.5 if is_full else 1.5 * draft.risk):
            other = choices.pick(draft.pointers)
            shift = choices.pick((0, 0, 0, 1, 1, 2, -1)) * choices.pick(
                (shape.align, shape.align, 1)
            )
            return Reference(other.to, max(0, other.offset + shift))
        if is_full or choices.chance(draft.risk / 2 + draft.nulls * (index is None)):
            return 0
        size, align, lead = self._extent(draft, shape)
        is_own = index is not None and not lead
        name = f"argument {index}" if is_own else f"object {len(draft.placements)}"
        draft.placements[name] = Placement(shape, lead)
        pointer = Reference(index if is_own and index is not None else name, lead)
        buffer = self._filled(draft, shape, lead + size, align, lead)
        draft.pointers.append(pointer)
        if is_own:
            return buffer
        draft.objects[name] = buffer
        return pointer

    def _extent(self, draft: _Draft, shape: Shape) -> tuple[int, int, int]:
        """The bytes from the pointer on, their alignment, and the bytes before it."""
        choices, needed = self._choices, max(shape.align, shape.least_align)
        if choices.chance(2 * draft.risk):
            # Just what some run needed shows a target that touches more.
            size = (
                choices.pick(shape.sizes)
                if shape.sizes and choices.chance(0.7)
                else choices.pick((0, 1, 2, 4, 8))
            )
            align = choices.pick((needed, needed, shape.least_align))
            lead = choices.pick(shape.leads or [0])
        else:
            reach = max(choices.several(shape.sizes, 4, 4) + shape.sizes[-1:]) if shape.sizes else 0
            size = max(_with_room(reach), _USUAL_SIZE)
            align = max(needed, choices.pick((_USUAL_ALIGN, needed)))
            lead = _with_room(max(choices.several(shape.leads or [0], 4, 4)))
            lead += _USUAL_ALIGN * choices.chance(draft.risk / 2)
        size = max(size, min(shape.least_size, 4 * LARGEST_BUFFER))
        return size, align, -(-lead // align) * align

    def _variable(self, draft: _Draft, variable: GlobalVariable, shape: Shape) -> Buffer:
        size = min(self._layout.alloc_size(variable.value_type), _with_room(max(shape.sizes)))
        return self._filled(draft, shape, size, variable.align or 1, 0)

    def _filled(self, draft: _Draft, shape: Shape, size: int, align: int, lead: int) -> Buffer:
        """Where no run has loaded yet, more of what the last one did, as in an array."""
        choices, layout = self._choices, self._layout
        last = next(reversed(shape.fields.values()), I8)
        data = bytearray(size)
        # Beside pointers there are likely more, for which null is better than a number.
        if last.primitive_bits and choices.chance(0.2 if shape.pointees else 0.9):
            stride = layout.alloc_size(last)
            # A prime number of them, so that no vector sees the same lanes twice.
            count = min(choices.pick((7, 13)), size // stride + 1)
            row = b"".join(
                self.bytes_of(last, self._number(draft, last)).ljust(stride, b"\0")
                for _ in range(count)
            )
            data[:] = (row * (size // len(row) + 1))[:size]
        pointers: list[tuple[int, Reference]] = []
        poison: list[int] = []
        undef: list[int] = []
        end = 0
        for offset, type in sorted(shape.fields.items()):
            start, width = lead + offset, layout.store_size(type)
            if start < end or start + width > size:
                continue
            end = start + width
            if draft.indefinite and choices.chance(draft.indefinite / 2):
                choices.pick((poison, undef)).extend(range(start, end))
            elif not isinstance(type, PointerType):
                data[start:end] = self.bytes_of(type, self._number(draft, type))
            else:
                data[start:end] = bytes(width)
                if isinstance(to := self._pointer(draft, shape.pointees[offset]), Reference):
                    pointers.append((start, to))
        return Buffer(bytes(data), align, tuple(pointers), tuple(poison), tuple(undef))


def _with_room(size: int) -> int:
    """For the next run to get further."""
    return size + min(size, _MOST_ROOM)


def _can_be_passed(value: GlobalValue, pair: Pair) -> bool:
    """Whether a caller can name it, and a pointer to it may matter."""
    original = cast(Module, pair.source.parent).get(value.name)
    if original is None or original.linkage.is_local or value.name.startswith("llvm."):
        return False
    is_compared = any(isinstance(each, Compare) for each in value.users)
    return isinstance(original, GlobalVariable) or (isinstance(original, Function) and is_compared)


def _has_pointers(type: Type) -> bool:
    return isinstance(type, PointerType) or any(map(_has_pointers, type.subtypes))
