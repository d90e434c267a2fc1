"""The `gep` suite's generators, strategies and reductions."""

from itertools import islice

import msgspec
import pytest
from hypothesis import given, settings

from llconform.adapters.reference.gep import Reference
from llconform.cases.declaration import Declaration, Support
from llconform.cases.gep import VOCABULARY
from llconform.cases.gep.addresses import GepCase, OffsetCase
from llconform.engine.oracle import reference_answer
from llconform.engine.sources import nth_case
from llconform.reduce.cases import reductions
from llconform.strategies.choices import RandomChoices
from llconform.strategies.gep import constant_geps, geps
from llconform.strategies.layouts import data_layouts
from llconform.strategies.types import type_size, types
from llconform.suites.gep import suite

SUPPORT = Support("gep", Reference().declaration())
FAMILIES = {each.family.name: each.family for each in suite.requirements.values()}
FEW = settings(max_examples=25, deadline=None, database=None)


def cases_of(name, count):
    return [nth_case(FAMILIES[name], SUPPORT, 0, number) for number in range(count)]


def test_every_declarable_feature_is_generated():
    seen = {f for name in FAMILIES for case in cases_of(name, 40) for f in case.features()}
    assert set(VOCABULARY.features) <= seen


def test_every_kind_of_ill_typed_case_is_generated():
    assert {case.fault for case in cases_of("gep.ill-typed", 200)} == {
        *("base-not-pointer", "index-not-integer", "lane-counts-differ", "index-into-scalar"),
        *("field-not-constant", "field-not-i32", "field-out-of-range"),
    }


@pytest.mark.parametrize("name", FAMILIES)
def test_reductions_stay_well_formed_and_end(name):
    for case in cases_of(name, 3):
        seen = {case}
        while simpler := list(islice(reductions(case), 40)):
            for each in simpler:
                assert msgspec.json.decode(msgspec.json.encode(each), type=type(each)) == each
                assert each.ir()
                assert not isinstance(each, GepCase) or each.fault == case.fault
                assert not isinstance(each, OffsetCase) or each.has_offset
            case = simpler[len(simpler) // 4]
            assert case not in seen
            seen.add(case)


@FEW
@given(geps(features=["struct", "vector-index"], version=14))
def test_geps_keep_to_their_features_and_version(case):
    assert case.fault is None
    assert case.features() & set(VOCABULARY.features) <= {"struct", "vector-index"}
    assert 14 in case.llvm_versions()


@FEW
@given(constant_geps())
def test_constant_geps_have_an_offset_of_the_index_width(case):
    assert -(1 << case.index_bits - 1) <= case.offset < 1 << case.index_bits - 1


@FEW
@given(types(max_size=5))
def test_types_are_sized_and_small(type):
    assert type.is_sized and type_size(type) <= 5


@pytest.mark.parametrize("make", [geps, constant_geps, types, data_layouts])
def test_an_unknown_feature_is_refused(make):
    with pytest.raises(ValueError, match="features: vectr"):
        make(features=["vectr"])


@pytest.mark.parametrize("id", ["gep.type.rejects", "gep.layout.rejects"])
def test_every_rejection_has_valid_neighbours(id):
    requirement = suite.requirements[id]
    support = Support("gep", Declaration(name="", operations=()))
    cases = [requirement.family.generate(RandomChoices(str(n)), support) for n in range(150)]
    for case in filter(requirement.bears_on, cases):
        answers = [
            reference_answer(requirement.operation, each)
            for each in requirement.controls.neighbours(case)
        ]
        assert answers and all(map(requirement.controls.is_accepted, answers))
        assert not requirement.controls.is_accepted(reference_answer(requirement.operation, case))
