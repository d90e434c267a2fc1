"""`--passes` and `--load-pass-plugin`, and the deviations as LLVM's own `opt` shows them."""

import shlex
import subprocess
from pathlib import Path

import pytest
from msgspec.structs import replace

from llconform.adapters.adapter import Unsupported
from llconform.adapters.implementation import Supervision
from llconform.adapters.launch import launch
from llconform.adapters.reference.transforms import Reference
from llconform.cases.outcomes import Outcome
from llconform.cases.transforms import PIPELINE, Transformed
from llconform.suites.requirement import Mismatch
from llconform.triage.known_failures import deviation_cases

CERTIFY = ("certify", "--suite=transforms", "--jobs=1", "--seed=1")


def test_a_plugin_that_miscompiles_is_caught(cli, newest_llvm):
    plugin, source = cli.folder / "plugin.so", Path(__file__).with_name("plugin.cpp")
    flags = newest_llvm.query("--cxxflags")
    subprocess.run(["c++", "-shared", "-fPIC", *flags, source, "-o", plugin], check=True)
    load = f"--load-pass-plugin={plugin}"
    fuzz = ("fuzz", newest_llvm.spec, "--suite=transforms", "--jobs=1", "--seed=1", "--for=4s")
    cli(*fuzz, load, "--passes=mem2reg,assume-no-wrap", status=1)
    finding = next(each for each in cli.report()["findings"] if each["outcome"] == "wrong")
    assert finding["signature"]["at_fault"] == "assume-no-wrap.meaning"
    folder = cli.out / finding["path"]
    assert (folder / "case.ll").read_text().startswith("; opt -S -passes=assume-no-wrap ")
    cli("replay", folder, newest_llvm.spec, load, status=1)
    assert "unknown" in cli("replay", folder, newest_llvm.spec, status=3)


def test_a_pipeline_that_does_not_parse_is_no_verdict(cli, newest_llvm):
    output = cli(*CERTIFY, newest_llvm.spec, "--passes=gvn", "--passes=no-such-pass", status=3)
    assert "no-such-pass" in output


def test_the_reference_runs_only_the_passes_that_it_has():
    example = PIPELINE.example
    assert Reference().pipeline(replace(example, pipeline="break-crit-edges,lcssa")).text
    with pytest.raises(Unsupported, match="not 'gvn'"):
        Reference().pipeline(replace(example, pipeline="lcssa,gvn"))


def test_opt_shows_each_deviation(llvm, tmp_path):
    for pin in deviation_cases(["transforms"], llvm.version):
        text = pin.case.ir()
        (tmp_path / "case.ll").write_text(text)
        _, *arguments = shlex.split(text.splitlines()[0].removeprefix("; "))
        command = [llvm.tool("opt"), *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        if pin.entry.outcome is Outcome.CRASH or pin.entry.at_fault.endswith(".validity"):
            assert result.returncode, pin.entry.reason
        else:
            with pytest.raises(Mismatch):
                pin.requirement.check(pin.case, Transformed(result.stdout))


def test_a_target_is_set_up_as_opt_does_it(newest_llvm):
    """At a higher level of code generation, the division would get a narrow path."""
    text = """
target triple = "x86_64-unknown-linux-gnu"
define i64 @main(i64 %a, i64 %b) "target-cpu"="x86-64" {
  %quotient = udiv i64 %a, %b
  ret i64 %quotient
}
"""
    pipeline = "require<profile-summary>,function(codegenprepare)"
    command = [newest_llvm.tool("opt"), "-S", f"-passes={pipeline}"]
    expected = subprocess.run(command, input=text, capture_output=True, text=True).stdout
    if not expected:
        pytest.skip("its codegenprepare is only for the legacy pass manager")
    with launch(newest_llvm.spec, ["transforms"], Supervision(timeout=60)) as driver:
        answer = driver.ask_one(PIPELINE, replace(PIPELINE.example, text=text, pipeline=pipeline))
    assert answer.text.count("udiv") == expected.count("udiv")


def test_a_cases_processor_does_not_stay_for_the_next(llvm):
    text = 'target triple = "powerpc64le-unknown-linux-gnu"\ndefine void @main() {\n  ret void\n}\n'
    plain = replace(PIPELINE.example, text=text, pipeline="dce", llvm_version=llvm.version)
    with launch(llvm.spec, ["transforms"], Supervision(timeout=60)) as driver:
        driver.ask_one(PIPELINE, replace(plain, options=("-mcpu=corei7",)))
        assert isinstance(driver.ask_one(PIPELINE, plain), Transformed)
