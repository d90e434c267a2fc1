import re
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import msgspec
import pytest
from faults.blocks import api_with
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.stateful import run_state_machine_as_test

from llconform.adapters.reference.blocks import Reference
from llconform.cases.blocks import Program, Results, Step
from llconform.cases.blocks.calls import CALLS, REQUIRED_CALLS
from llconform.cases.declaration import Declaration, Support
from llconform.engine.sources import nth_case
from llconform.reduce.cases import reductions
from llconform.reference.ir import block_api
from llconform.strategies.blocks import programs
from llconform.strategies.blocks.machine import BlockMachine
from llconform.suites.blocks import suite
from llconform.suites.blocks.checks import agrees_with_lists, agrees_with_llvm
from llconform.suites.requirement import Mismatch

BRIEF = settings(
    max_examples=5,
    stateful_step_count=15,
    deadline=None,
    database=None,
    derandomize=True,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
START = (
    Step("LLVMModuleCreateWithNameInContext", ("private",), makes="m"),
    Step("LLVMAddFunction", ("m",), makes="f"),
    Step("LLVMAddFunction", ("m",), makes="g"),
    Step("LLVMAppendBasicBlockInContext", ("private", "f"), "a", "b0"),
    Step("LLVMAppendBasicBlockInContext", ("private", "f"), "a", "b1"),
)


def support(**declared):
    return Support("blocks", Declaration(name="", operations=("blocks.run",), **declared))


def test_the_example_in_the_docs_is_answered_as_shown():
    page = (Path(__file__).parents[2] / "docs/suites/blocks.md").read_text()
    case, answer = re.findall(r"```json\n(.*?)```", page, re.S)
    program = msgspec.json.decode(case, type=Program)
    assert Reference().run(program) == msgspec.json.decode(answer, type=Results)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (Step("LLVMNothing"), "no such call"),
        (Step("LLVMGetEntryBasicBlock", each=("g",)), "not a function with blocks"),
        (Step("LLVMDeleteBasicBlock", ("b9",)), "not a block"),
        (Step("LLVMMoveBasicBlockAfter", ("b0",)), "wrong argument count"),
        (Step("LLVMAppendBasicBlock", ("f",), makes="b2"), "not in the global context"),
        (Step("LLVMAppendBasicBlockInContext", ("global", "f"), makes="b2"), "different contexts"),
        (Step("LLVMAddFunction", ("m",), makes="f"), "handle is taken"),
    ],
)
def test_an_undefined_program_is_refused(step, message):
    with pytest.raises(msgspec.ValidationError, match=f"step 6, .*{message}"):
        msgspec.json.decode(msgspec.json.encode({"steps": [*START, step]}), type=Program)


@pytest.mark.parametrize(
    ("names", "is_core"),
    [(["a", "a.0"], True), (["a", "a"], False), (["a", "b"], False), (["a0", "a1"], False)],
)
def test_core_takes_any_suffix_but_exact_only_llvms(names, is_core):
    program = Program((*START, Step("LLVMGetBasicBlockName", each=("b0", "b1"))))
    right = Reference().run(program)
    answer = Results([*right.results[:-1], names])
    with pytest.raises(Mismatch):
        agrees_with_llvm(program, answer, right)
    if is_core:
        agrees_with_lists(program, answer)
    else:
        with pytest.raises(Mismatch):
            agrees_with_lists(program, answer)


@pytest.mark.parametrize("parent", ["f", None, "?"])
def test_only_the_old_parent_has_the_signature_of_llvms_bug(parent):
    program = Program(
        (
            *START,
            Step("LLVMAppendBasicBlockInContext", ("private", "g"), makes="b2"),
            Step("LLVMMoveBasicBlockBefore", ("b0", "b2")),
            Step("LLVMGetBasicBlockParent", each=("b0",)),
        )
    )
    with pytest.raises(Mismatch) as raised:
        agrees_with_lists(program, Results([*Reference().run(program).results[:-1], [parent]]))
    assert raised.value.at_fault.endswith("keeps-old-parent") == (parent == "f")


@pytest.mark.parametrize(
    "move",
    [
        [Step("LLVMMoveBasicBlockAfter", ("b2", "b0"))],
        [
            Step("LLVMRemoveBasicBlockFromParent", ("b2",)),
            Step("LLVMAppendExistingBasicBlock", ("f", "b2")),
        ],
    ],
)
def test_a_block_that_is_moved_can_be_made_in_its_new_function_instead(move):
    def made_in(function):
        return Step("LLVMAppendBasicBlockInContext", ("private", function), makes="b2")

    query = Step("LLVMGetBasicBlockParent", each=("b2",))
    program = Program((*START, made_in("g"), *move, query))
    assert Program((*START, made_in("f"), query)) in reductions(program)


def test_reductions_end_and_stay_defined():
    program = nth_case(suite.requirements["blocks.any-order"].family, support(), 0, 0)
    for _ in range(300):
        candidates = list(islice(reductions(program), 8))
        if not candidates:
            break
        program = candidates[-1]
        assert Reference().run(program).results[:1] == program.modelled.results[:1]
    assert program.steps == ()


@pytest.mark.parametrize(
    "declared",
    [
        {"features": ("blocks.LLVMGetBasicBlocks",)},
        {"limits": {"blocks.blocks": 3, "blocks.name": 4}},
        {"lacks": ("blocks.global-context", "blocks.across-functions"), "llvm_version": 13},
    ],
)
def test_generated_programs_keep_to_a_declaration(declared):
    narrow = support(**declared)
    for requirement in suite.requirements.values():
        if requirement.needs <= narrow.features and narrow.follows(requirement.llvm_versions):
            assert narrow.covers(nth_case(requirement.family, narrow, 0, 0)), requirement.id


@BRIEF
@given(programs(max_blocks=6, lacks=["LLVMDeleteBasicBlock"]))
def test_the_strategy_honours_its_arguments(program):
    assert program.size() <= 6
    assert "LLVMDeleteBasicBlock" not in program.features()
    agrees_with_lists(program, Reference().run(program))


def test_the_strategy_refuses_an_unknown_feature():
    with pytest.raises(ValueError, match="LLVMNothing"):
        programs(lacks=["LLVMNothing"])


def machine_for(api):
    return type("Machine", (BlockMachine,), {"api": api})


def test_the_machine_passes_the_reference_and_a_small_binding():
    names = ["context_create", "const_int", CALLS["LLVMGetBasicBlocks"].function_name]
    names += [call.function_name for call in REQUIRED_CALLS]
    small = SimpleNamespace(**{name: getattr(block_api, name) for name in names})
    for api in (block_api, small):
        run_state_machine_as_test(machine_for(api), settings=BRIEF)


def test_the_machine_fails_a_faulty_binding():
    faulty = api_with(get_last_basic_block=block_api.get_first_basic_block)
    with pytest.raises(AssertionError, match="LLVMGetLastBasicBlock"):
        run_state_machine_as_test(machine_for(faulty), settings=BRIEF)
