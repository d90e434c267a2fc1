"""The strategy for invalid modules, and how cases of the suite shrink."""

import subprocess
from itertools import islice

import msgspec
import pytest
from hypothesis import given, settings

from llconform.cases.ir_text import with_needs
from llconform.cases.ir_text.features import language_features
from llconform.cases.verify import Candidate
from llconform.cases.verify.diagnosis import diagnose
from llconform.cases.verify.fragments import module_text
from llconform.reduce.cases import reductions
from llconform.reduce.verify import simplest_fixtures
from llconform.strategies.choices import RandomChoices
from llconform.strategies.invalid import generate_invalid_module, invalid_modules
from llconform.strategies.invalid.scale_tests import SCALE_TESTS


@settings(max_examples=25, deadline=None, database=None)
@given(invalid_modules(max_size=10))
def test_a_module_breaks_just_the_rule_that_it_names(module):
    diagnosis = diagnose(module.text, 22)
    assert (diagnosis.faults, diagnosis.verdict.valid) == ({module.rule}, False)


def test_llvm_rejects_the_modules(llvm):
    for seed in range(12):
        module = generate_invalid_module(RandomChoices(seed), version=llvm.version)
        run = subprocess.run(
            [llvm.tool("opt"), "-S"], input=module.text.encode(), capture_output=True
        )
        assert run.returncode, module.text


def test_a_chosen_rule_is_broken_in_varied_surroundings_with_the_chosen_features():
    features = with_needs("phi", "integer-arithmetic", "local-name", "icmp")
    modules = [
        generate_invalid_module(RandomChoices(seed), rules=["phi.grouped"], features=features)
        for seed in range(20)
    ]
    assert {module.rule for module in modules} == {"phi.grouped"}
    assert len({module.text for module in modules}) > 15
    assert all(language_features(module.text) <= features for module in modules)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"rules": ["phi.misspelt"]}, "unknown rules: phi.misspelt"),
        ({"rules": "phi.grouped"}, "not as one string"),
        ({"rules": ["access.pointee"]}, "LLVM 22 has no way"),
        ({"rules": ["phi.grouped"], "features": ()}, "no way"),
        ({"version": 12}, "from 13 to 22"),
    ],
)
def test_impossible_options_are_refused_at_once(options, problem):
    with pytest.raises(ValueError, match=problem):
        invalid_modules(**options)


@pytest.mark.parametrize("seed", range(8))
def test_reductions_keep_exactly_the_fault(seed):
    module = generate_invalid_module(RandomChoices(seed), max_size=8)
    for smaller in islice(reductions(Candidate(text=module.text, llvm_version=22)), 15):
        assert smaller.diagnosis.faults == {module.rule}


def test_shrinking_ends_at_the_simplest_fixture():
    rule = "ssa.dominates-use"
    module = generate_invalid_module(RandomChoices(1), rules=[rule])
    simplest = next(reductions(Candidate(text=module.text, llvm_version=22)))
    assert simplest.text == simplest_fixtures(rule, 22)[0]
    assert list(reductions(simplest)) == []


def test_a_request_does_not_give_the_fault_away():
    case = Candidate(text=simplest_fixtures("phi.grouped", 22)[0], llvm_version=22)
    assert case.fault == "phi.grouped"
    assert msgspec.to_builtins(case).keys() == {"text", "llvm_version"}


@pytest.mark.parametrize("scale_test", [each for group in SCALE_TESTS.values() for each in group])
def test_a_scale_test_longer_than_the_recursion_limit_has_its_one_fault(scale_test):
    assert not diagnose(module_text(scale_test(3, True), 22), 22).faults
    assert len(diagnose(module_text(scale_test(1100, False), 22), 22).faults) == 1
