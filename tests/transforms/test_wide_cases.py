"""Idioms, wide programs and the table of passes."""

import re

import pytest
from hypothesis import HealthCheck, given, settings

from llconform.adapters.implementation import Supervision
from llconform.adapters.launch import launch
from llconform.cases.declaration import Declaration, Support
from llconform.cases.exec.values import arguments_of, environment_of
from llconform.cases.transforms import PIPELINE, Transformation, Transformed
from llconform.cases.transforms.features import FEATURES
from llconform.cases.transforms.passes import (
    LEVELS,
    PASSES,
    ROWS,
    STEADY_ROWS,
    in_sequence,
    needs_target,
    refused_terminators,
    rows_in,
    subject_of,
)
from llconform.engine.sources import nth_case
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.execution import Comparison, Verdict
from llconform.reference.ir.model import AttributeList, AttributeSet
from llconform.reference.ir.printer import print_module
from llconform.strategies.choices import RandomChoices
from llconform.strategies.exec import generate_single_instruction
from llconform.strategies.exec.jit_limits import first_version_to_compile
from llconform.strategies.idioms import IDIOMS, generate_idioms, intrinsics
from llconform.strategies.ir import generate_module
from llconform.strategies.programs import Options, generate_program
from llconform.strategies.programs.annotations import Observer
from llconform.strategies.transforms import generate_for_pipeline, transformations
from llconform.strategies.transforms.batches import BATCH_SIZE, chosen_batch, default_batch
from llconform.strategies.transforms.profiles import PROFILES
from llconform.strategies.transforms.targets import PADDED_LAYOUTS, UNUSUAL_LAYOUTS
from llconform.suites.catalogue import requirement_named
from llconform.suites.requirement import Profile

WHOLE_OPTIMISER = Support("transforms", Declaration(name="", operations=(), passes=(*PASSES,)))


def idiom_case(name, seed, version):
    choices = RandomChoices(f"{name} {seed}")
    layout, spaces = choices.pick((*UNUSUAL_LAYOUTS, *PADDED_LAYOUTS))
    options = Options(version=version, data_layout=layout, address_spaces=spaces, entry="f")
    made = generate_idioms(choices, options, [name])
    inputs = made.inputs()[:3]
    return Transformation.of(made.builder.module, version, inputs=inputs, pipeline="", entry="f")


def test_rows_name_profiles_and_idioms_that_exist():
    assert {row.profile for row in ROWS} == set(PROFILES)
    assert {name for row in ROWS for name in row.idioms.split()} == set(IDIOMS)
    assert all(subject_of(each) == row.name for row in ROWS for each in row.pipelines)


@pytest.mark.parametrize("name", IDIOMS)
def test_an_idiom_is_valid_and_defined_on_some_input(name):
    cases = [idiom_case(name, seed, version) for seed, version in enumerate((14, 16, 19, 22) * 2)]
    assert [check_text(case.text, case.llvm_version).message for case in cases] == [""] * len(cases)
    assert any(each.returned for case in cases for each in case.behaviours)


@pytest.mark.parametrize("name", IDIOMS)
def test_no_input_tells_an_idiom_from_its_copy(name):
    case = idiom_case(name, "copy", 22)
    pair = Comparison(case.shared_module.get("f"), case.module().get("f"))
    verdicts = {pair.judge(arguments_of(it), environment_of(it)).verdict for it in case.inputs}
    assert Verdict.NO not in verdicts


@pytest.mark.parametrize("version", [14, 22])
def test_each_intrinsic_of_the_interpreter_can_be_called(version, monkeypatch):
    rows = intrinsics.known_intrinsics(version)
    assert len(rows) > 150
    for row in rows:
        monkeypatch.setitem(IDIOMS, "one", lambda b, row=row: intrinsics.call_of(b, row))
        text = idiom_case("one", row.name, version).text
        assert f"@llvm.{row.name}" in text
        assert not check_text(text, version).message


def test_what_is_observed_of_a_program_holds_on_its_inputs():
    annotated = 0
    for seed in range(12):
        options = Options(
            require={"global", "call", "stack"}, extras=frozenset({"wide"}), weights={"idiom": 0}
        )
        program = generate_program(RandomChoices(seed), options)
        case = Transformation.of(program.module, 22, inputs=(), pipeline="")
        annotated += bool(re.search(r"!range|range\(", case.text))
        pair = Comparison(*[check_text(case.text).module.get("main")] * 2)
        for input, before in zip(program.inputs, program.behaviours, strict=True):
            assert pair.behaviours(input)[0].returned.result == before.returned.result
    assert annotated > 3


def test_wide_cases_have_what_reported_bugs_needed():
    pipelines = ["instcombine", "simplifycfg", "slp-vectorizer", "loop-vectorize", "inline"] * 40
    cases = [
        generate_for_pipeline(RandomChoices(seed), each, wide=True)
        for seed, each in enumerate(pipelines)
    ]
    text = "\n".join(case.text for case in cases)
    wanted = (
        *(r"range\(", "!range", "nonnull", "!noundef", r"dereferenceable\(", "nofpclass"),
        *(r"select n", r"fcmp n", r"call n\w+ .*@llvm", r"phi n", r"[<,] ?i\d+ (undef|poison)"),
        *("= callbr", "global ptr blockaddress", r"define .*ptr @", "target-cpu", "llvm.loop"),
    )
    assert [each for each in wanted if not re.search(each, text)] == []


@settings(max_examples=15, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(transformations("default<O2>", version=19, wide=True))
def test_hypothesis_draws_valid_wide_cases(case):
    assert not check_text(case.text, 19).message


def test_wide_cases_keep_to_preconditions():
    pipelines = ("jump-threading,fix-irreducible", PASSES["codegenprepare"].pipelines[0])
    for seed in range(25):
        branches, targeted = chosen_batch(RandomChoices(seed), pipelines, 22, FEATURES)
        opcodes = {op.opcode for op in branches.shared_module.instructions()}
        assert opcodes.isdisjoint(refused_terminators(branches.pipeline, 22))
        assert targeted.shared_module.triple


def test_a_batch_is_one_module_for_passes_that_can_take_it():
    for seed in range(25):
        cases = default_batch(RandomChoices(seed), frozenset(PASSES), 16, FEATURES)
        module = cases[0].shared_module
        assert len({case.pipeline for case in cases}) == BATCH_SIZE
        assert all(case.shared_module is module for case in cases)
        assert cases[-1].pipeline in LEVELS
        opcodes = {op.opcode for op in module.instructions()}
        for case in cases:
            assert opcodes.isdisjoint(refused_terminators(case.pipeline, 16))
            assert module.triple or not needs_target(case.pipeline)
            assert "infer-alignment" not in case.pipeline


def test_certify_has_fixed_wide_cases_and_a_campaign_fresh_ones():
    for row in ROWS:
        family = requirement_named(f"{row.family}.refines").family
        assert bool(family.bulk) == (row in STEADY_ROWS) != bool(family.exhaustive)
    family = requirement_named("transforms.dse.refines").family
    fixed = [[*family.exhaustive(WHOLE_OPTIMISER, Profile.QUICK)] for _ in range(2)]
    assert fixed[0] == fixed[1]
    assert nth_case(family, WHOLE_OPTIMISER, 1, 0) != nth_case(family, WHOLE_OPTIMISER, 2, 0)


def _beyond_the_jit(choices):
    options = Options(require={"wide-integer", "float"})
    return (
        first_version_to_compile(generate_single_instruction(choices, options, ["uitofp"]).text)
        > 22
    )


def _one_odd_lane(choices):
    options = Options(require={"vector", "odd-integer"})
    return "<1 x " in generate_single_instruction(choices, options, ["lshr"]).text


def _getter_that_is_no_setter(choices):
    module = generate_module(choices, features=["debug-node", "metadata"], density=3, version=19)
    nodes = re.findall(r"DIObjCProperty\(.*", print_module(module, 19))
    return any(("getter:" in each) != ("setter:" in each) for each in nodes)


@pytest.mark.parametrize("meets_bug", [_beyond_the_jit, _one_odd_lane, _getter_that_is_no_setter])
def test_only_steady_choices_keep_clear_of_known_bugs(meets_bug):
    assert not any(meets_bug(RandomChoices(seed)) for seed in range(40))
    assert any(meets_bug(RandomChoices(seed, is_steady=False)) for seed in range(600))


def test_llvm_takes_every_row_alone_and_in_a_sequence(llvm):
    implementation = launch(llvm.spec, ["transforms"], Supervision(timeout=60))
    rows = [it for it in rows_in(llvm.version, implementation.declaration.passes) if it.idioms]
    assert len(rows) >= 55
    text = 'target triple = "x86_64-unknown-linux-gnu"\ndefine void @f() {\n  ret void\n}\n'
    case = Transformation(text=text, llvm_version=llvm.version, inputs=(), pipeline="", entry="f")
    for pipeline in (*(each for row in rows for each in row.pipelines), in_sequence(rows), *LEVELS):
        answer = implementation.ask_one(PIPELINE, case.with_pipeline(pipeline))
        assert isinstance(answer, Transformed), pipeline
        assert not answer.not_run
    implementation.close()


def test_a_wide_programs_behaviours_are_those_of_its_final_module(monkeypatch):
    def annotate(self, b, chance):
        b.module.get("main").attributes = AttributeList(function=AttributeSet({"noreturn": None}))

    monkeypatch.setattr(Observer, "annotate", annotate)
    program = generate_program(RandomChoices(1), Options(extras=frozenset({"wide"})))
    assert all(each.is_undefined for each in program.behaviours)
