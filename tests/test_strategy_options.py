"""What someone who uses only the strategies is told: of a wrong option, and of a failing test."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings

from llconform.strategies import blocks, cfg, gep, invalid, ir, layouts, ppc, programs, types


@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (ir.modules, {"require": ["phis"]}, "unknown features: phis; did you mean phi"),
        (ir.modules, {"require": ["?"]}, r"choose from .* and \d+ more"),
        (ir.modules, {"version": "19"}, "a number from 13 to 22, not '19'"),
        (cfg.graphs, {"require": "irreducible"}, "not as one string"),
        (cfg.graphs, {"forbid": ["dead"]}, "did you mean dead-"),
        (types.types, {"features": ["structs"]}, "did you mean struct"),
        (types.types, {"version": 12}, "from 13 to 22"),
        (layouts.data_layouts, {"version": 12}, "from 13 to 22"),
        (gep.geps, {"features": "struct"}, "not as one string"),
        (invalid.invalid_modules, {"rules": ["phi"]}, r"did you mean phi\."),
        (blocks.programs, {"lacks": "LLVMBuildBr"}, "not as one string"),
        (ppc.cases, {"operation": "analyze"}, "did you mean ppc.analyze"),
        (programs.Options, {"require": "stack"}, "not as one string"),
    ],
)
def test_a_wrong_option_is_explained(make, options, message):
    with pytest.raises(ValueError, match=message):
        make(**options)


@pytest.mark.parametrize("make", [ir.modules, ir.functions, programs.programs])
def test_a_failing_example_is_shown_as_ir(make):
    @settings(
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(make())
    def fails(example):
        raise KeyError

    with pytest.raises(KeyError) as failure:
        fails()
    assert "define " in "\n".join(failure.value.__notes__)
