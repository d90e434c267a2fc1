"""Arguments, environments and results as JSON."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Final, TypeAlias, TypeVar, cast

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from llconform.cases.shrinking import replaced
from llconform.reference.ir import execution
from llconform.reference.ir.execution import POISON, UNDEF, Environment, Reference
from llconform.reference.ir.execution.values import ones
from llconform.reference.ir.model import (
    ArrayType,
    PointerType,
    StructType,
    Type,
    VectorType,
)

#: The bits of an integer or a float in hexadecimal, as `0x2a`; or one such for each lane.
Number: TypeAlias = str | tuple[str, ...]


class Buffer(Struct, frozen=True):
    """A pointer to the start of a new object with this alignment, which holds these bytes."""

    #: Two hexadecimal digits for each byte.
    bytes: str
    align: int


Argument: TypeAlias = Number | Buffer
#: The arguments of a run. Outside the `exec` suite, a scalar may also be `poison`, `undef`, or a
#: pointer into another object, as in `argument 0+4` or `@table+0`.
Input: TypeAlias = tuple[Argument, ...]


class Contents(Struct, frozen=True, omit_defaults=True):
    """An object that may hold more than plain bytes."""

    bytes: str
    align: int
    #: Pointers that are stored over the bytes, each after its offset.
    pointers: tuple[tuple[int, str], ...] = ()
    #: The offsets of the bytes that are poison, and of those that are `undef`.
    poison: tuple[int, ...] = ()
    undef: tuple[int, ...] = ()
    #: `@name` for a global variable. An argument's own object has none.
    name: str = ""


class Scenario(Struct, frozen=True, omit_defaults=True):
    """An input that is more than its arguments, or whose arguments an `Input` cannot hold."""

    #: An array stands for a vector or an aggregate, and may hold further arrays.
    arguments: tuple[str | tuple[Any, ...] | Contents, ...]
    #: Global variables with other contents than their initialisers, and further objects.
    objects: tuple[Contents, ...] = ()
    #: Picks the addresses of objects, and what declared functions do.
    seed: int = 0
    #: Numbers that declared functions tend to return.
    results: tuple[str, ...] = ()
    vscale: int = 1

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "arguments", _with_tuples(self.arguments))


AnyInput: TypeAlias = Input | Scenario
InputT = TypeVar("InputT", bound=AnyInput)

_WORDS: Final = {"poison": POISON, "undef": UNDEF}
_POINTER: Final = re.compile(r"(.+?)([+-]\d+)", re.DOTALL)
_ARGUMENT: Final = re.compile(r"argument (\d+)")
_COMMENT: Final = re.compile(r"^; input: (.*)", re.MULTILINE)


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, (list, tuple)) else value


def number_of(value: execution.Datum) -> Number:
    """For a scalar or vector whose bits are all known."""
    return cast(Number, _written(value))


def lanes_of(number: Number) -> tuple[int, ...]:
    return (int(number, 16),) if isinstance(number, str) else tuple(int(x, 16) for x in number)


def input_of(arguments: Sequence[execution.Argument]) -> Input:
    """For scalars, vectors and buffers of plain bytes. `stored` takes anything."""
    return tuple(
        Buffer(each.data.hex(), each.align)
        if isinstance(each, execution.Buffer)
        else _written(each)
        for each in arguments
    )


def stored(arguments: Sequence[execution.Argument], environment: Environment) -> AnyInput:
    """An `Input` if that is enough."""
    variables = {f"@{name}": each for name, each in environment.variables.items()}
    objects = variables | dict(environment.objects)
    return _plainest(
        Scenario(
            tuple(map(_written, arguments)),
            tuple(replace(_written(each), name=name) for name, each in objects.items()),
            environment.seed,
            tuple(map(hex, environment.results)),
            environment.vscale,
        )
    )


def _written(value: execution.Argument) -> Any:
    match value:
        case int():
            return hex(value)
        case tuple():
            return tuple(map(_written, value))
        case Reference(to, offset):
            return f"{f'argument {to}' if isinstance(to, int) else to}{offset:+}"
        case execution.Buffer():
            pointers = tuple((offset, _written(to)) for offset, to in value.pointers)
            return Contents(value.data.hex(), value.align, pointers, value.poison, value.undef)
    return repr(value)


def _scenario(input: AnyInput) -> Scenario:
    if isinstance(input, Scenario):
        return input
    return Scenario(
        tuple(Contents(x.bytes, x.align) if isinstance(x, Buffer) else x for x in input)
    )


def _plainest(scenario: Scenario) -> AnyInput:
    if scenario != Scenario(scenario.arguments):
        return scenario
    arguments: list[Argument] = []
    for each in scenario.arguments:
        if isinstance(each, Contents) and each == Contents(each.bytes, each.align):
            arguments.append(Buffer(each.bytes, each.align))
        elif isinstance(each, Contents) or not all(isinstance(lane, str) for lane in each):
            return scenario
        else:
            arguments.append(each)
    return tuple(arguments)


def arguments_of(input: AnyInput) -> list[execution.Argument]:
    return [_read(each) for each in _scenario(input).arguments]


def environment_of(input: AnyInput) -> Environment:
    scenario = _scenario(input)
    objects = {each.name: _read(each) for each in scenario.objects}
    return Environment(
        seed=scenario.seed,
        variables={name[1:]: each for name, each in objects.items() if name.startswith("@")},
        objects={name: each for name, each in objects.items() if not name.startswith("@")},
        results=lanes_of(scenario.results),
        vscale=scenario.vscale,
    )


def _read(value: str | tuple[Any, ...] | Contents) -> Any:
    """Raises ValueError for a scalar that is none."""
    if isinstance(value, tuple):
        return tuple(map(_read, value))
    if isinstance(value, Contents):
        pointers = tuple((offset, _read(to)) for offset, to in value.pointers)
        data = bytes.fromhex(value.bytes)
        return execution.Buffer(data, value.align, pointers, value.poison, value.undef)
    if not isinstance(value, str):
        raise ValueError(f"{value!r} is not a string")
    if pointer := _POINTER.fullmatch(value):
        argument = _ARGUMENT.fullmatch(pointer[1])
        return Reference(int(argument[1]) if argument else pointer[1], int(pointer[2]))
    return _WORDS[value] if value in _WORDS else int(value, 16)


def shown(input: AnyInput) -> str:
    """As JSON, on one line."""
    return msgspec.json.format(msgspec.json.encode(input), indent=0).decode()


def input_comments(inputs: Iterable[AnyInput]) -> str:
    """Lines for a `.ll` file, from which `validate` takes the inputs that it tries first."""
    return "".join(f"; input: {shown(each)}\n" for each in inputs)


def inputs_in_comments(text: str) -> list[AnyInput]:
    """Such a comment may also be prose, which is passed over."""
    inputs: list[AnyInput] = []
    for comment in _COMMENT.findall(text):
        with suppress(ValueError, msgspec.DecodeError):
            # Only as a scenario's does an argument keep its pointers, poison and `undef`.
            given = msgspec.json.decode(comment)
            scenario = given if isinstance(given, dict) else {"arguments": given}
            input = _plainest(msgspec.convert(scenario, Scenario))
            arguments_of(input), environment_of(input)
            inputs.append(input)
    return inputs


def fitted(input: InputT, parameters: Sequence[Type]) -> InputT | None:
    """The nearest input for a function whose parameters have been edited, if there is one."""
    scenario = _scenario(input)
    old = [*scenario.arguments, *["0x0"] * len(parameters)]
    arguments = tuple(_fitted(old[at], type, scenario.vscale) for at, type in enumerate(parameters))
    # The `exec` suite has no null arguments, so a number never turns into one.
    is_plain_null = not isinstance(input, Scenario) and any(
        each == "0x0" and isinstance(type, PointerType)
        for each, type in zip(arguments, parameters, strict=True)
    )
    if None in arguments or is_plain_null:
        return None
    result = replace(scenario, arguments=arguments)
    return cast(InputT, _plainest(result)) if _has_its_objects(result) else None


def _fitted(old: Any, type: Type, vscale: int) -> Any:
    if isinstance(type, (VectorType, ArrayType, StructType)):
        count = 1 if isinstance(type, StructType) else type.count * vscale**type.is_scalable
        parts = (old if isinstance(old, tuple) else (old,)) or ("0x0",)
        new = tuple(
            _fitted(parts[index % len(parts)], each, vscale)
            for index, each in enumerate(type.subtypes * count)
        )
        return None if None in new or isinstance(old, Contents) else new
    while isinstance(old, tuple):
        old = old[0] if old else "0x0"
    if old in _WORDS:
        return old
    is_pointer = isinstance(old, Contents) or bool(_POINTER.fullmatch(old))
    if isinstance(type, PointerType):
        return old if is_pointer or old == "0x0" else None
    bits = type.primitive_bits
    return hex(int(old, 16) & ones(bits)) if bits and not is_pointer else None


def _pointees(scenario: Scenario) -> set[str]:
    pending: list[Any] = [*scenario.arguments, *scenario.objects]
    names = set()
    for each in pending:
        if isinstance(each, Contents):
            pending += [to for _, to in each.pointers]
        elif isinstance(each, tuple):
            pending += each
        elif pointer := _POINTER.fullmatch(each):
            names.add(pointer[1])
    return names


def _has_its_objects(scenario: Scenario) -> bool:
    names = {each.name for each in scenario.objects}
    names |= {
        f"argument {index}"
        for index, each in enumerate(scenario.arguments)
        if isinstance(each, Contents)
    }
    return all(name in names or name.startswith("@") for name in _pointees(scenario))


def simpler_inputs(input: InputT) -> Iterator[InputT]:
    """Those of a plain `Input` of numbers and buffers are as plain."""
    for simpler in _simpler_scenarios(_scenario(input)):
        if _has_its_objects(simpler):
            yield cast(InputT, _plainest(simpler))


def _simpler_scenarios(scenario: Scenario) -> Iterator[Scenario]:
    objects = scenario.objects
    for field, plain in (("seed", 0), ("results", ()), ("vscale", 1)):
        if getattr(scenario, field) != plain and (field != "vscale" or not scenario.arguments):
            yield replace(scenario, **{field: plain})
    if scenario.seed > 1:
        yield replace(scenario, seed=1)
    for index in range(len(objects)):
        yield replace(scenario, objects=objects[:index] + objects[index + 1 :])
    yield from (replace(scenario, arguments=each) for each in _simpler(scenario.arguments))
    yield from (replace(scenario, objects=each) for each in _simpler(objects))


def _simpler(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for index, part in enumerate(value):
            yield from (replaced(value, index, simpler) for simpler in _simpler(part))
    elif isinstance(value, Contents):
        if value.poison or value.undef:
            yield replace(value, poison=(), undef=())
        if value.bytes.strip("0"):
            yield replace(value, bytes="0" * len(value.bytes))
        for index in range(len(value.pointers)):
            yield replace(value, pointers=value.pointers[:index] + value.pointers[index + 1 :])
    elif value in _WORDS:
        yield from ("0x0", "0x1", *["poison"] * (value == "undef"))
    elif not _POINTER.fullmatch(value):
        yield from _simpler_bits(value)


def _simpler_bits(text: str) -> Iterator[str]:
    """Smaller numbers with fewer bits set, which suits floats as well as integers."""
    number = int(text, 16)
    top = number.bit_length()
    kept_high = (number >> cut << cut for cut in (top - 1, top - 4, top - 12, top // 2) if cut > 0)
    candidates = dict.fromkeys((0, 1, 2, number & ones(top // 2), *kept_high, number >> 1))
    return (hex(each) for each in candidates if each < number)
