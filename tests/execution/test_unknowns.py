"""An `Unknown` must cover every result that its possible operands give."""

import pytest

from llconform.reference.ir.execution import POISON, Ending, Unknown, UnknownKind, run
from llconform.reference.ir.execution.choices import possibilities
from llconform.reference.ir.execution.values import mapped, ones, scalars
from llconform.strategies.choices import RandomChoices
from llconform.strategies.programs import Options
from llconform.strategies.programs.single_instruction import generate_operation
from llconform.strategies.programs.statements import STATEMENT_KINDS


def covers(loose, exact):
    if isinstance(loose, Unknown) and loose.kind is UnknownKind.POISON and exact is POISON:
        return True
    if isinstance(loose, Unknown) and exact is not POISON:
        known, mask = (exact.known, exact.mask) if isinstance(exact, Unknown) else (exact, 0)
        return not (known ^ loose.known | mask) & ~loose.mask
    return loose == exact


def blurred(choices, type, value):
    """`value` with a few bits of its scalars unknown, and one value that this could be."""

    def blur(type, bits):
        width = type.primitive_bits
        mask = ones(choices.pick((0, 1, 1, 3, 5))) << choices.pick(
            (0, width - 1, choices.below(width))
        )
        mask &= ones(width)
        return Unknown(bits & ~mask, mask, UnknownKind.FIXED) if mask else bits

    return mapped(type, value, blur)


@pytest.mark.parametrize(
    "name", [name for name, row in STATEMENT_KINDS.items() if row.is_operation]
)
def test_result_covers_every_possibility(name):
    choices = RandomChoices(name)

    def instance(_, scalar):
        return choices.pick(list(possibilities(scalar)))

    for _ in range(6):
        module, inputs, _ = generate_operation(choices, Options(inputs=3), name)
        types = module.get("main").value_type.parameters
        for arguments in inputs:
            loose = [blurred(choices, *each) for each in zip(types, arguments, strict=True)]
            (trace,) = run(module, "main", loose).traces
            for _ in range(3 if trace.ending is not Ending.UNDECIDED else 0):
                exact = [mapped(*each, instance) for each in zip(types, loose, strict=True)]
                (real,) = run(module, "main", exact).traces
                assert real.ending is trace.ending, (loose, exact)
                assert all(map(covers, scalars(trace.result), scalars(real.result))), (loose, exact)
