"""The generators of modules keep their promises: valid, of the size and features asked for."""

import pytest
from hypothesis import HealthCheck, given, settings

from llconform.cases.ir_text import FEATURES, IRText, with_needs
from llconform.cases.ir_text.features import language_features
from llconform.reference.ir.model import I8, Function, VectorType
from llconform.reference.ir.model.versions import RELEASES
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.verifier import verify
from llconform.strategies import ir
from llconform.strategies.choices import RandomChoices

quick = settings(
    max_examples=15, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


@pytest.mark.parametrize("version", range(13, 23))
def test_modules_are_valid_and_of_the_size_asked_for(version):
    for seed in range(25):
        module = ir.generate_module(
            RandomChoices(seed), min_size=10, max_size=30, require=["freeze"], version=version
        )
        assert verify(module, version) == []
        size = sum(1 for function in module.functions for _ in function.instructions())
        assert 10 <= size <= 30
        assert IRText.of(module, version).size() == size


@pytest.mark.parametrize("version", (14, 22))
def test_a_required_feature_comes_with_nothing_but_its_needs(version):
    for name, feature in FEATURES.items():
        if version in feature.versions:
            module = ir.generate_module(
                RandomChoices(name), max_size=8, features=(), require=[name], version=version
            )
            assert {name} <= language_features(print_module(module, version)) <= with_needs(name)


@pytest.mark.parametrize("version", RELEASES)
def test_features_that_are_left_out_do_not_appear(version):
    for seed in range(25):
        choices = RandomChoices(seed)
        allowed = set(choices.subset(FEATURES, 0.9))
        module = ir.generate_module(choices, features=allowed, version=version, density=1)
        assert language_features(print_module(module, version)) <= allowed


@quick
@given(ir.functions(max_size=10))
def test_a_function_is_the_only_definition_of_its_module(function):
    assert isinstance(function, Function)
    assert [each for each in function.parent.functions if not each.is_declaration] == [function]


@quick
@given(ir.constants(VectorType(I8, 3)), ir.names(features=()))
def test_constants_and_names_heed_their_options(constant, name):
    assert constant.type is VectorType(I8, 3)
    assert name.isascii() and " " not in name


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": ["phy"]}, "unknown features: phy"),
        ({"features": "phi"}, "not as one string"),
        ({"require": ["samesign"], "version": 14}, "LLVM 14 does not have samesign"),
        ({"version": 12}, "from 13 to 22"),
        ({"min_size": 5, "max_size": 4}, "no size from 5 to 4"),
    ],
)
def test_wrong_options_are_refused_at_once(options, message):
    with pytest.raises(ValueError, match=message):
        ir.modules(**options)
