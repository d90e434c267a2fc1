"""The `build` suite's data, generator and check."""

from itertools import islice

import msgspec
import pytest
from hypothesis import given, settings

from llconform.cases.build import VOCABULARY, BuildCase, Built, data
from llconform.cases.build.from_model import Indescribable
from llconform.cases.declaration import Declaration, Support
from llconform.cases.ir_text.tokens import without_comments
from llconform.engine.sources import nth_case
from llconform.reduce.cases import reductions
from llconform.reference.ir.model.opcodes import OPCODES
from llconform.reference.ir.reader import read_module
from llconform.reference.ir.verifier import verify
from llconform.strategies.build import build_cases, generate_build_case
from llconform.strategies.choices import RandomChoices
from llconform.suites.build import builds_the_module, keeps_local_names, suite
from llconform.suites.requirement import Mismatch

SUM = "define i32 @f(i32 %x) {\n  %sum = add nsw i32 %x, 1\n  ret i32 %sum\n}\n"


def case_of(text):
    return BuildCase.of(read_module(text), 22)


@pytest.fixture(scope="module")
def cases():
    return [generate_build_case(RandomChoices(n), min_size=30, max_size=90) for n in range(100)]


def test_cases_are_valid_and_use_every_opcode(cases):
    assert [case.ir() for case in cases if verify(case.assembled())] == []
    assert {opcode for case in cases for opcode in case.as_text.opcodes} == set(OPCODES)


def test_a_case_survives_json(cases):
    assert all(msgspec.json.decode(case.encoded(), type=BuildCase) == case for case in cases)


def test_only_a_phi_uses_a_later_result(cases):
    functions = [g for case in cases for g in case.module.globals if isinstance(g, data.Function)]
    forward = {
        instruction.op
        for function in functions
        for place, instruction in enumerate(function.instructions)
        for operand in instruction.operands
        if isinstance(operand, data.Result) and operand.index >= place
    }
    assert forward == {"phi"}


def test_describing_keeps_the_module():
    assert without_comments(case_of(SUM).ir()).strip() == SUM.strip()


def test_what_the_data_cannot_hold_is_refused():
    with pytest.raises(Indescribable, match="target"):
        case_of('declare void @f(target("a"))')


def test_reductions_are_valid_and_bring_nothing_to_fold():
    features = set(VOCABULARY.features) - {"foldable"}
    for seed in range(3):
        case = generate_build_case(RandomChoices(seed), min_size=8, max_size=12, features=features)
        simpler = list(islice(reductions(case), 30))
        assert simpler
        assert not any(verify(c.assembled()) or "foldable" in c.features() for c in simpler)


@settings(max_examples=15, deadline=None, database=None)
@given(build_cases(features=["branch", "phi"], require=["icmp"], version=14))
def test_the_strategy_keeps_to_its_features(case):
    assert {"icmp"} <= case.features() & set(VOCABULARY.features) <= {"branch", "phi", "icmp"}


def test_core_allows_other_names_and_layout_and_exact_does_not():
    case = case_of(SUM)
    answer = Built(
        'target triple = "unknown-unknown-unknown"\n'
        'define i32 @"f"(i32 %".1") { start: %".2" = add nsw i32 %".1", 1 ret i32 %".2" }'
    )
    builds_the_module(case, answer, Built(SUM))
    with pytest.raises(Mismatch, match="names"):
        keeps_local_names(case, answer, Built(SUM))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (SUM.replace(" nsw", ""), "another module"),
        (SUM.replace("@f", "@g"), "another module"),
        ("", "another module"),
        (SUM.replace("ret i32", "ret i64"), "rejects the text"),
    ],
)
def test_being_valid_is_not_enough(text, problem):
    with pytest.raises(Mismatch, match=problem):
        builds_the_module(case_of(SUM), Built(text), Built(SUM))


def test_a_builder_with_one_feature_is_given_no_other():
    for requirement in suite.requirements.values():
        if not requirement.needs or 22 not in requirement.llvm_versions:
            continue
        claimed = tuple(f"build.{name}" for name in requirement.needs)
        support = Support("build", Declaration(name="small", operations=(), features=claimed))
        cases = (nth_case(requirement.family, support, 0, number) for number in range(8))
        assert any(map(support.covers, cases)), requirement.id
