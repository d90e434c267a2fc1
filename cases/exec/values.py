"""Arguments and results as JSON."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias, cast

from msgspec import Struct

from llconform.cases.shrinking import replaced
from llconform.reference.ir import execution
from llconform.reference.ir.execution.values import ones
from llconform.reference.ir.model import PointerType, Type, VectorType

#: The bits of an integer or a float in hexadecimal, as `0x2a`; or one such for each lane.
Number: TypeAlias = str | tuple[str, ...]


class Buffer(Struct, frozen=True):
    """A pointer to the start of a new object with this alignment, which holds these bytes."""

    #: Two hexadecimal digits for each byte.
    bytes: str
    align: int


Argument: TypeAlias = Number | Buffer
Input: TypeAlias = tuple[Argument, ...]


def number_of(value: execution.Datum) -> Number:
    """For a scalar or vector whose bits are all known."""
    if isinstance(value, tuple):
        return tuple(hex(cast(int, lane)) for lane in value)
    return hex(cast(int, value))


def lanes_of(number: Number) -> tuple[int, ...]:
    return (int(number, 16),) if isinstance(number, str) else tuple(int(x, 16) for x in number)


def input_of(arguments: Sequence[execution.Argument]) -> Input:
    return tuple(
        Buffer(each.data.hex(), each.align)
        if isinstance(each, execution.Buffer)
        else number_of(cast(execution.Datum, each))
        for each in arguments
    )


def arguments_of(input: Input) -> list[execution.Argument]:
    return [_argument_of(each) for each in input]


def _argument_of(argument: Argument) -> execution.Argument:
    if isinstance(argument, Buffer):
        return execution.Buffer(bytes.fromhex(argument.bytes), argument.align)
    return int(argument, 16) if isinstance(argument, str) else lanes_of(argument)


def fitted(input: Input, parameters: Sequence[Type]) -> Input | None:
    """The nearest input for a function whose parameters have been edited, if there is one."""
    arguments: list[Argument] = []
    for index, type in enumerate(parameters):
        old = input[index] if index < len(input) else "0x0"
        bits = type.scalar.primitive_bits
        if isinstance(old, Buffer) != isinstance(type, PointerType):
            return None
        if isinstance(old, Buffer):
            arguments.append(old)
        elif not bits or type.is_scalable:
            return None
        else:
            lanes = [hex(lane & ones(bits)) for lane in lanes_of(old)]
            is_vector = isinstance(type, VectorType)
            count = type.primitive_bits // bits
            arguments.append(tuple((lanes * count)[:count]) if is_vector else lanes[0])
    return tuple(arguments)


def simpler_inputs(input: Input) -> Iterator[Input]:
    for index, argument in enumerate(input):
        yield from (replaced(input, index, simpler) for simpler in _simpler(argument))


def _simpler(argument: Argument) -> Iterator[Argument]:
    if isinstance(argument, Buffer):
        if argument.bytes.strip("0"):
            yield Buffer("0" * len(argument.bytes), argument.align)
    elif isinstance(argument, str):
        yield from _simpler_bits(argument)
    else:
        for lane, bits in enumerate(argument):
            yield from (replaced(argument, lane, simpler) for simpler in _simpler_bits(bits))


def _simpler_bits(text: str) -> Iterator[str]:
    """Smaller numbers with fewer bits set, which suits floats as well as integers."""
    number = int(text, 16)
    top = number.bit_length()
    kept_high = (number >> cut << cut for cut in (top - 1, top - 4, top - 12, top // 2) if cut > 0)
    candidates = dict.fromkeys((0, 1, 2, number & ones(top // 2), *kept_high, number >> 1))
    return (hex(each) for each in candidates if each < number)
