"""The cases of the codegen suite, the choice of targets, and what a finding says."""

import shlex
import subprocess
from pathlib import Path

import msgspec
import pytest
from faults.codegen import Rewriting

from llconform.adapters.launch import launch
from llconform.cases.codegen import COMPILE, Compilation, Program
from llconform.cases.codegen.portability import can_run, obstacles
from llconform.cases.codegen.targets import TARGETS, chosen_targets
from llconform.cases.declaration import Declaration, Support
from llconform.cases.errors import UsageError
from llconform.cases.seeds import Seed
from llconform.reduce.cases import minimise
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.reader import read_module
from llconform.strategies.choices import RandomChoices
from llconform.strategies.codegen import Scope, bundles, seeds
from llconform.suites import codegen
from llconform.suites.codegen import checks
from llconform.suites.codegen.running import tools

HERE = Path(__file__).parent
PPC = TARGETS["ppc64le"]
EVERY_TARGET = Scope(tuple(TARGETS.values()))


def support(version=22):
    return Support("codegen", Declaration(name="", operations=(), llvm_version=version))


@pytest.mark.parametrize(("name", "version"), [("ppc32", 14), ("aarch64", 22)])
def test_a_bundle_is_one_valid_module_of_its_parts(name, version):
    case = bundles.nth_bundle(Scope((TARGETS[name],)), support(version), 1, -1)
    module = check_text(case.ir(), version).module
    assert module.get(f"p{bundles.BUNDLE - 1}.llconform.caller")
    assert tuple(each for part in case.parts() for each in part.programs) == case.programs
    assert msgspec.json.decode(case.encoded(), type=Compilation) == case
    assert COMPILE.example.parts() == []


def test_successive_bundles_have_every_cpu_at_every_level():
    for target in TARGETS.values():
        scope, choices = Scope((target,)), RandomChoices(0)
        programs = (Program(text="", llvm_version=22, inputs=()),)
        cases = [scope.compilation(choices, target, programs, turn) for turn in range(25)]
        assert len({(each.cpu, each.level) for each in cases}) == 4 * len(target.cpus)


def test_choosing_targets():
    def names(triples, cpus):
        return [each.name for each in chosen_targets(triples, cpus)]

    assert names(["ppc64le", "riscv64-unknown-elf"], []) == ["ppc64le", "rv64"]
    assert names([], ["pwr9"]) == ["ppc64le", "ppc64"]
    assert names(["x86_64-pc-linux-gnu"], ["znver3"]) == ["x86-64"]
    for triples, cpus in ((["mips"], []), ([], ["pwr99"]), (["aarch64"], ["pwr9"])):
        with pytest.raises(UsageError):
            chosen_targets(triples, cpus)


def test_without_its_tools_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(tools.sys, "platform", "linux")
    monkeypatch.setattr(tools, "linker", lambda: None)
    monkeypatch.setattr(tools, "_emulator", lambda name: None)
    reasons = {it.unavailable(support()) for it in codegen._chosen.__wrapped__(("ppc64le",), ())}
    assert reasons == {"install lld and qemu-user, for qemu-ppc64le"}


@pytest.mark.parametrize(
    ("text", "obstacle"),
    [
        ("define void @main(<vscale x 2 x i8> %v) { ret void }", "vscale"),
        ("define void @main(x86_fp80 %x) { ret void }", "x86_fp80"),
        ('define void @main() { call void asm "sc", ""()\nret void }', "inline assembly"),
        ("define ghccc void @main() { ret void }", "a calling convention"),
        ("declare void @llvm.x86.sse2.pause()", "llvm.x86.sse2.pause"),
        *(
            (
                f"define void @main() {{ call {call}\nret void }}",
                "lanes that the Language Reference rules out",
            )
            for call in (
                "<2 x float> @llvm.powi(<2 x float> poison, <2 x i32> poison)",
                "i8 @llvm.fptosi.sat(<1 x float> poison)",
            )
        ),
    ],
)
def test_what_a_back_end_need_not_compile(text, obstacle):
    assert obstacles(text, read_module(text), PPC, 22) == {obstacle}


@pytest.mark.parametrize(
    "extra",
    [
        "@t = thread_local global i8 0",
        "declare coldcc void @f()",
        "declare ptr @malloc(i64)",
        '@"a\\22; INPUT(b)" = external global i8',
        "define void @f() sspreq { ret void }",
    ],
)
def test_what_is_compiled_but_not_run(extra):
    plain = "define void @main() { ret void }\n"
    assert can_run(read_module(plain), "main")
    assert not can_run(read_module(plain + extra), "main")


@pytest.mark.parametrize(("parameter", "is_run"), [("ptr byval(i8)", True), ("ptr", False)])
def test_a_call_by_value_is_run_only_if_its_callee_expects_that(parameter, is_run):
    text = (
        f"define void @f({parameter} %p) {{ ret void }}\n"
        "define void @main(ptr %p) { call void @f(ptr byval(i8) %p) ret void }\n"
    )
    assert can_run(read_module(text), "main") == is_run


def test_a_files_llc_lines_give_its_options():
    text = (
        "; RUN: llc -mtriple=powerpc64-ibm-aix -mcpu=pwr9 -mattr=-vsx -mattr=-isel -O1 < %s\n"
        "; RUN: llc -mtriple=powerpc64le -enable-something < %s\n"
        "; RUN: not --crash llc -mtriple=powerpc64le < %s\n"
        "define i8 @f(i8 %x) {\n  ret i8 %x\n}\n"
    )
    whole, function = seeds.cases_of(EVERY_TARGET, support(), Seed(text, "a.ll"))
    options = "-mtriple=powerpc64-ibm-aix -O1 -mcpu=pwr9 -mattr=-vsx,-isel"
    assert whole.command() == f"llc {options} -filetype=obj case.ll"
    assert (function.origin, function.programs[0].entry) == ("a.ll", "f")
    assert function.programs[0].inputs


def test_reduction_finds_the_least_limit_of_passes():
    def fails(case):
        return bool(case.programs[0].inputs) and (case.pass_limit is None or case.pass_limit >= 37)

    assert minimise(COMPILE.example, fails).pass_limit == 37


def test_the_drivers_limit_is_llcs(newest_llvm, tmp_path):
    case = msgspec.structs.replace(COMPILE.example, pass_limit=30)
    with launch(newest_llvm.spec, ["codegen"]) as driver:
        answer = driver.ask_one(COMPILE, case)
    (tmp_path / "case.ll").write_text(case.ir())
    command = [newest_llvm.tool("llc"), *shlex.split(case.command())[1:]]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert answer.last_pass and f"running pass (30) {answer.last_pass} on" in log


def test_the_planted_faults_adapter_is_sound_without_a_fault():
    adapter = Rewriting()
    case = bundles.nth_bundle(Scope((PPC,)), support(adapter.llvm_version), 0, -1).parts()[0]
    checks.runs_right(case, adapter.compile(case))


@pytest.mark.parametrize(
    ("name", "outcome"), [("prefetch-of-code", "crash"), ("fp128-branch-hang", "timeout")]
)
def test_bugs_in_a_users_files_are_met(name, outcome, newest_llvm):
    if not 15 <= newest_llvm.version <= 22:
        pytest.skip("these files show bugs of LLVM 15 to 22")
    seed = Seed((HERE / f"{name}.ll").read_text(), name)
    case = next(seeds.cases_of(EVERY_TARGET, support(newest_llvm.version), seed))
    with (
        launch(newest_llvm.spec, ["codegen"]) as driver,
        driver.waiting(1 if outcome == "timeout" else 60),
    ):
        reply = driver.ask_one(COMPILE, case)
    assert reply.outcome == outcome
    if outcome == "crash":
        assert "Cannot select Prefetch" in reply.site and "Running pass 'PowerPC" in reply.detail
