"""A difference, told as a person needs it."""

from collections.abc import Iterator
from typing import Final

from llconform.cases.exec.values import AnyInput, arguments_of, environment_of
from llconform.reference.ir.execution import Argument, Buffer, Reference
from llconform.reference.ir.execution.display import shown
from llconform.reference.ir.model import IntType, PointerType, StructType, Type, VectorType
from llconform.reference.ir.printer.slots import local_names
from llconform.strategies.inputs import Pair

_MOST_BYTES_SHOWN: Final = 32


def explained(pair: Pair, input: AnyInput, reason: str) -> str:
    """The reason, and then a line for each part."""
    found = pair.comparison.explain(arguments_of(input), environment_of(input))
    parts = [
        *(("input", line) for line in _input_lines(pair, input)),
        ("source", found.source),
        ("target", found.target),
        ("first difference", found.first_difference),
        ("cause", found.cause),
    ]
    return "\n".join([reason, *(f"{label}: {text}" for label, text in parts if text)])


def _input_lines(pair: Pair, input: AnyInput) -> Iterator[str]:
    names, environment = local_names(pair.source), environment_of(input)
    for parameter, value in zip(pair.source.arguments, arguments_of(input), strict=True):
        yield f"{parameter.type} {names[parameter]} = {_value(parameter.type, value)}"
    yield from (f"@{name} holds {_contents(each)}" for name, each in environment.variables.items())
    yield from (f"{name} is {_object(each)}" for name, each in environment.objects.items())
    if environment.vscale != 1:
        yield f"vscale = {environment.vscale}"
    if environment.seed:
        yield f"addresses and declared functions as by seed {environment.seed}"
    elif not pair.source.arguments and not environment.variables:
        yield "none"


def _value(type: Type, value: Argument) -> str:
    match value:
        case tuple():
            types = type.subtypes * (1 if isinstance(type, StructType) else len(value))
            marks = (
                "<>"
                if isinstance(type, VectorType)
                else "{}"
                if isinstance(type, StructType)
                else "[]"
            )
            return marks[0] + ", ".join(map(_value, types, value)) + marks[1]
        case Buffer():
            return f"a buffer of {_object(value)}"
        case Reference():
            return _pointer(value)
        case int() if isinstance(type, PointerType):
            return hex(value) if value else "null"
        case int() if isinstance(type, IntType) and value > 9:
            return f"{shown(type, value)} ({value:#x})"
        case int():
            return shown(type, value)
    return repr(value)


def _pointer(pointer: Reference) -> str:
    name = f"argument {pointer.to}" if isinstance(pointer.to, int) else pointer.to
    return f"{name}{pointer.offset:+}"


def _object(buffer: Buffer) -> str:
    size = f"{len(buffer.data)} bytes, align {buffer.align}"
    return f"{size}: {_contents(buffer)}" if buffer.data else size


def _contents(buffer: Buffer) -> str:
    data = buffer.data
    more = " ..." * (len(data) > _MOST_BYTES_SHOWN)
    parts = [data[:_MOST_BYTES_SHOWN].hex(" ") + more if any(data) else "zeros"]
    parts += [f"at {offset} a pointer to {_pointer(to)}" for offset, to in buffer.pointers]
    for kind, offsets in (("poison", buffer.poison), ("undef", buffer.undef)):
        parts += [f"{kind} at {' '.join(map(str, offsets))}"] * bool(offsets)
    return ", ".join(parts)
