"""Runs that qemu is known to get wrong on all of its models, so that no second run can tell."""

import struct
from collections.abc import Collection
from typing import Final

from llconform.cases.codegen import Compilation, Program
from llconform.cases.exec.values import AnyInput, arguments_of, environment_of
from llconform.reference.ir.execution import RULES, Datum, run
from llconform.reference.ir.execution.fast_math import in_classes
from llconform.reference.ir.execution.machine import Frame, Rule
from llconform.reference.ir.execution.values import Unknown, scalars
from llconform.reference.ir.model import FloatType, Instruction
from llconform.reference.ir.model.attribute_table import FLOAT_CLASSES

_CONVERSIONS: Final = ("fptosi", "fptoui")
#: What the back end may compile to a test of a float's class.
_CLASS_TESTS: Final = tuple(
    name for name in RULES if any(it in name for it in ("fcmp", "fpclass", "imum"))
)
#: The bits that make an instruction `xststdcsp`, and their values.
_OPCODE_BITS, _XSTSTDCSP = 0xFC0007FC, 0xF00004A8


def may_be_misemulated(case: Compilation, code: bytes, program: Program, input: AnyInput) -> bool:
    """Whether the object file `code` may meet one of two faults of qemu 7.2 in VSX.

    A conversion to integers gives a NaN's result in each later lane too, and the back end also
    makes one of scalar conversions that fill a vector. `xststdcsp` finds a subnormal in any class.
    """
    if case.target.name not in ("ppc64le", "ppc64") or "-vsx" in case.attributes.split(","):
        return False
    if "vector" in program.features() and _is_given("nan", _CONVERSIONS, program, input):
        return True
    word = "<I" if case.target.name == "ppc64le" else ">I"
    words = struct.iter_unpack(word, code[: len(code) & ~3])
    has_test = any(each & _OPCODE_BITS == _XSTSTDCSP for (each,) in words)
    return has_test and _is_given("sub", _CLASS_TESTS, program, input)


def _is_given(
    float_class: str, operations: Collection[str], program: Program, input: AnyInput
) -> bool:
    """Whether one of the operations gets a float that may be of that class."""
    found: list[bool] = []

    def may_be_of_class(type: FloatType, lane: object) -> bool:
        if not isinstance(lane, int | Unknown):
            return True
        return in_classes(type, lane, FLOAT_CLASSES[float_class]) is not False

    def watching(rule: Rule) -> Rule:
        def apply(frame: Frame, op: Instruction, *operands: Datum) -> Datum:
            for operand, value in zip(op.operands, operands, strict=False):
                if isinstance(type := operand.type.scalar, FloatType):
                    found.extend(may_be_of_class(type, lane) for lane in scalars(value))
            return rule(frame, op, *operands)

        return apply

    run(
        program.shared_module,
        program.entry,
        arguments_of(input),
        version=program.llvm_version,
        rules={**RULES, **{name: watching(RULES[name]) for name in operations}},
        environment=environment_of(input),
    )
    return any(found)
