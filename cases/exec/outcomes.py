"""What a run must show, and which parts of that the Language Reference leaves open."""

from collections.abc import Mapping, Sequence
from typing import cast

from msgspec import Struct

from llconform.cases.exec.runnable import ENTRY
from llconform.cases.exec.values import Number, number_of
from llconform.reference.ir.execution import Behaviour, Unknown, reals
from llconform.reference.ir.execution.encoding import encode
from llconform.reference.ir.execution.fast_math import is_quiet_nan
from llconform.reference.ir.execution.memory import Byte
from llconform.reference.ir.execution.values import (
    Scalar,
    UnknownKind,
    filled,
    known_and_mask,
    mapped,
    scalars,
)
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import VOID, FloatType, Function, Module, Type

EXTERNAL = "observe"


class Run(Struct, frozen=True, omit_defaults=True):
    """What `@main` did on one input."""

    #: Null for `void`.
    result: Number | None
    #: The argument of each call to `@observe`, in order.
    observed: tuple[str, ...] = ()
    #: At the end, the bytes of each buffer, as `argument N`, and of each global variable that is
    #: neither constant nor internal, as `@name`. Leave it out if they cannot be read.
    memory: dict[str, str] | None = None


def result_type(module: Module) -> Type:
    return cast(Function, module.get(ENTRY)).value_type.result


def padding(module: Module, version: int) -> dict[str, bytes]:
    """For each global variable, a mask of the bits that belong to no value."""
    layout, masks = DataLayout.parse(module.data_layout, version), {}
    for variable in module.variables:
        type = variable.value_type
        zeros = cast(list[int | Unknown], encode(type, filled(type, lambda _: 0), layout))
        mask = bytes(known_and_mask(byte)[1] for byte in zeros)
        masks[f"@{variable.name}"] = mask.ljust(layout.alloc_size(type), b"\xff")
    return masks


def settled(module: Module, behaviour: Behaviour, masks: Mapping[str, bytes]) -> Run | None:
    """The run, if the behaviour leaves nothing open but padding and which NaN a result is."""
    trace, type = behaviour.returned, result_type(module)
    if trace is None or not (type is VOID or type.primitive_bits):
        return None
    result = mapped(type, trace.result, _plain_nan)
    observed = tuple(call.arguments[0] for call in trace.calls if len(call.arguments) == 1)
    memory = {name: _bytes(data, masks.get(name)) for name, data in trace.memory.items()}
    is_known = all(isinstance(part, int) for part in scalars((result, observed)))
    if not is_known or None in memory.values() or len(observed) < len(trace.calls):
        return None
    return Run(
        None if type is VOID else number_of(result),
        cast(tuple[str, ...], number_of(observed)),
        cast(dict[str, str], memory),
    )


def _plain_nan(type: Type, value: Scalar) -> Scalar:
    is_open = isinstance(value, Unknown) and value.kind is UnknownKind.FIXED
    if is_open and isinstance(type, FloatType) and is_quiet_nan(type, cast(Unknown, value)):
        return reals.quiet_nan(type)
    return value


def _bytes(data: Sequence[Byte], mask: bytes | None) -> str | None:
    known = bytearray()
    for byte, spare in zip(data, mask or bytes(len(data)), strict=True):
        if (
            isinstance(byte, Unknown)
            and byte.kind is not UnknownKind.POISON
            and not byte.mask & ~spare
        ):
            byte = byte.known
        if not isinstance(byte, int):
            return None
        known.append(byte)
    return known.hex()
