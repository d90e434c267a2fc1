"""Runs that qemu is known to get wrong on all of its models, so that no second run can tell."""

from llconform.cases.codegen import Compilation, Program
from llconform.cases.exec.values import AnyInput, arguments_of, environment_of
from llconform.reference.ir.execution import RULES, Datum, reals, run
from llconform.reference.ir.execution.machine import Frame, Rule
from llconform.reference.ir.execution.values import scalars
from llconform.reference.ir.model import FloatType, Instruction

_CONVERSIONS = ("fptosi", "fptoui")


def may_be_misemulated(case: Compilation, program: Program, input: AnyInput) -> bool:
    """In qemu 7.2, VSX's conversions to integers give a NaN's result in each later lane too.

    The back end also makes those instructions of scalar conversions that fill a vector.
    """
    has_vsx = case.target.name in ("ppc64le", "ppc64") and "-vsx" not in case.attributes.split(",")
    return has_vsx and "vector" in program.features() and _converts_a_nan(program, input)


def _converts_a_nan(program: Program, input: AnyInput) -> bool:
    found: list[bool] = []

    def watching(rule: Rule) -> Rule:
        def apply(frame: Frame, op: Instruction, *operands: Datum) -> Datum:
            type = op.operands[0].type.scalar
            assert isinstance(type, FloatType)
            # A lane that is not known, such as `undef`, may be a NaN.
            lanes = scalars(operands[0])
            found.extend(not isinstance(it, int) or reals.is_nan(type, it) for it in lanes)
            return rule(frame, op, *operands)

        return apply

    run(
        program.shared_module,
        program.entry,
        arguments_of(input),
        version=program.llvm_version,
        rules={**RULES, **{name: watching(RULES[name]) for name in _CONVERSIONS}},
        environment=environment_of(input),
    )
    return any(found)
