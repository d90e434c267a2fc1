"""Calls of x86's intrinsics, on operands at the edges of their lanes."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Final, NamedTuple

from llconform.cases.case import NEWEST_LLVM
from llconform.cases.exec import Execution
from llconform.cases.exec.values import input_of
from llconform.reference.ir.model import DOUBLE, FLOAT, IntType, StructType, Type, VectorType
from llconform.strategies.choices import Choices

#: Halves, the bounds of the integers that they are converted to, infinity and NaN.
_FLOATS: Final[dict[Type, list[int]]] = {
    FLOAT: [each << 16 for each in (0x3F00, 0x3FC0, 0x4020, 0x4F00, 0x4F80, 0x7F80, 0x7FC0)],
    DOUBLE: [x << 48 for x in (0x3FE0, 0x3FF8, 0x4004, 0x41E0, 0x43E0, 0x43F0, 0x7FF0, 0x7FF8)],
}
#: A call gets about so many lanes in all, and at least so many inputs.
_LANES: Final = 64
_LEAST_INPUTS: Final = 6
_MOST_INPUTS: Final = 32


class Intrinsic(NamedTuple):
    name: str
    result: Type
    #: The type of each operand, and its value if it is an immediate.
    operands: tuple[tuple[Type, str], ...]
    features: str


def type_of(word: str) -> Type:
    if word.startswith("{"):
        return StructType(map(type_of, word.strip("{}").split(",")))
    count, kind, bits = re.split("([if])", word)
    lane = {"32": FLOAT, "64": DOUBLE}[bits] if kind == "f" else IntType(int(bits))
    return VectorType(lane, int(count)) if count else lane


def _row(line: str, features: str) -> Iterator[Intrinsic]:
    result, parameters, *names = line.split()
    words = [each.partition("=") for each in parameters.split(",")]
    options = [(type_of(word), values.split("/")) for word, _, values in words]
    for turn in range(max(len(values) for _, values in options)):
        operands = tuple((type, values[turn % len(values)]) for type, values in options)
        yield from (Intrinsic(name, type_of(result), operands, features) for name in names)


@cache
def intrinsics() -> dict[str, list[Intrinsic]]:
    """By the name of their extension."""
    _, *sections = files(__package__).joinpath("x86.txt").read_text().split("\n== ")
    found = {}
    for heading, *lines in map(str.splitlines, sections):
        name, features = heading.split()
        found[name] = [each for line in lines for each in _row(line, features)]
    return found


def _lane(choices: Choices, type: Type) -> int:
    bits = type.primitive_bits
    top = 1 << (bits - 1)
    if choices.chance(0.3):
        return choices.bits(bits)
    edges = _FLOATS.get(type) or [top - 1, choices.below(70), choices.bits(13) % top]
    return choices.pick([0, 1, *edges]) ^ top * choices.chance(0.33)


def _value(choices: Choices, type: Type) -> int | tuple[int, ...]:
    if not isinstance(type, VectorType):
        return _lane(choices, type)
    if choices.chance(0.2):  # As the amount of a shift.
        return (choices.below(20), *[0] * (type.count - 1))
    return tuple(_lane(choices, type.element) for _ in range(type.count))


def _text(intrinsic: Intrinsic) -> str:
    name, result, operands, features = intrinsic
    typed = [f"{type} {value or f'%a{at}'}" for at, (type, value) in enumerate(operands)]
    parameters = [each for each, (_, value) in zip(typed, operands, strict=True) if not value]
    lines, returned = [f"%r = call {result} @llvm.x86.{name}({', '.join(typed)})"], f"{result} %r"
    if isinstance(result, StructType):
        lines += [f"%carry = extractvalue {returned}, 0", f"%sum = extractvalue {returned}, 1"]
        lines.append("store i8 %carry, ptr @carry")
        returned = f"{result.elements[1]} %sum"
    elif name.startswith("sse4a."):  # Its high half is undefined.
        lines.append(f"%low = extractelement {returned}, i32 0")
        returned = "i64 %low"
    return (
        "@carry = global i8 0\n" * isinstance(result, StructType)
        + f"declare {result} @llvm.x86.{name}({', '.join(str(type) for type, _ in operands)})\n"
        + f"define {returned.rpartition(' ')[0]} @main({', '.join(parameters)})"
        + f' "target-features"="{features}" {{\n'
        + "".join(f"  {line}\n" for line in (*lines, f"ret {returned}"))
        + "}\n"
    )


def x86_call(choices: Choices, intrinsic: Intrinsic) -> Execution:
    """With the inputs on which the result is fully defined."""
    lanes = intrinsic.result.count if isinstance(intrinsic.result, VectorType) else 1
    count = max(_LEAST_INPUTS, min(_LANES // lanes, _MOST_INPUTS))
    types = [type for type, value in intrinsic.operands if not value]
    inputs = tuple(input_of([_value(choices, type) for type in types]) for _ in range(count))
    tried = Execution(text=_text(intrinsic), llvm_version=NEWEST_LLVM, inputs=inputs)
    defined = tuple(each for each, run in zip(inputs, tried.runs, strict=True) if run)
    return Execution(text=tried.text, llvm_version=NEWEST_LLVM, inputs=defined)
