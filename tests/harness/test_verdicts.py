"""Each implementation of `misjudged.py` gets the verdict in its docstring."""

import re
import subprocess

import pytest
from command_line import REPOSITORY


@pytest.fixture
def run(cli):
    def run(command, name, *options, status, **env):
        env["PYTHONPATH"] = str(REPOSITORY / "tests")
        spec = f"py:misjudged:{name}"
        return cli(command, spec, "--seed=1", "--jobs=1", *options, status=status, env=env)

    return run


def requirement(cli, id):
    return next(each for each in cli.report()["requirements"] if each["id"] == id)


@pytest.mark.parametrize("name", ["HangsWhatBranches", "ClaimsToTouchNoMemory"])
def test_a_pass_that_hangs_programs_or_lies_about_them_is_wrong(run, cli, name):
    run("certify", name, "--only=transforms.gvn", status=1)
    assert requirement(cli, "transforms.gvn.refines")["outcome"] == "wrong"


def test_a_rare_known_failure_does_not_excuse_a_common_one(run, cli):
    run("certify", "WrongOnTwoBlocks", "--suite=cfg", "--write-known=k.toml", status=1)
    run("fuzz", "WrongOnTwoBlocks", "--suite=cfg", "--known=k.toml", "--for=1s", status=0)
    output = run("certify", "WrongOnEverything", "--suite=cfg", "--known=k.toml", status=1)
    assert re.search(r"grown: +it fails [\d,]+ of [\d,]+ .* allows for \d", output)
    assert requirement(cli, "cfg.dominators")["outcome"] == "wrong"
    run("fuzz", "WrongOnEverything", "--known=k.toml", "--for=1s", "--out=new", status=1)


def test_a_known_crash_does_not_excuse_one_in_another_place(run, cli):
    run("certify", "CrashesOnSelfLoops", "--suite=cfg", "--write-known=k.toml", status=1)
    run("certify", "CrashesOnSelfLoops", "--suite=cfg", "--known=k.toml", status=1, ELSEWHERE="1")
    new = [each for each in cli.report()["findings"] if each["outcome"] == "crash"]
    assert new
    assert all("crash_elsewhere" in each["signature"]["error"] for each in new)


def test_one_stall_is_no_timeout(run, cli):
    run("certify", "StallsOnce", "--suite=cfg", "--timeout=2", status=0)
    assert (cli.folder / "stalled").exists()


def test_an_endless_hang_on_large_graphs_is_a_timeout(run, cli):
    run("certify", "HangsOnLargeGraphs", "--suite=cfg", "--timeout=1.5", status=1)
    assert requirement(cli, "cfg.dominators")["outcome"] == "timeout"


def test_a_resumed_campaign_asks_its_findings_again(run, cli):
    fuzz = "fuzz", "FixedOvernight", "--suite=cfg", "--for=1s"
    run(*fuzz, status=1, BUG="1")
    paths = [each["path"] for each in cli.report()["findings"]]
    assert "fixed: cfg.dominators" in run(*fuzz, status=0)
    assert [each["path"] for each in cli.report()["changes"]["fixed"]] == paths
    run(*fuzz, status=1, BUG="1")
    assert [each["path"] for each in cli.report()["findings"]] == paths


def test_a_missing_rule_is_one_entry_that_holds_on_another_seed(run, cli):
    only = "--only=verify.attribute"
    run("certify", "LacksOneRule", only, "--write-known=k.toml", status=1)
    (finding,) = cli.report()["findings"]
    assert finding["signature"]["at_fault"] == "attribute.pointer-only"
    run("certify", "LacksOneRule", only, "--known=k.toml", "--seed=77", status=0)


def test_a_rule_does_not_pass_if_its_construct_cannot_be_read(run, cli):
    run("certify", "CannotReadSret", "--only=verify.function", status=0)
    rule = requirement(cli, "verify.function.sret-returns-void")
    assert (rule["outcome"], rule["cases"]) == ("unsupported", 0)
    assert rule["blocked"] > 0
    for report in ("summary.md", "report.html", "junit.xml"):
        assert "prove nothing" in (cli.out / report).read_text()


def test_an_unknown_version_is_held_to_the_newest_known(run):
    output = run("certify", "FromTheFuture", "--suite=cfg", status=1)
    assert "declares LLVM 99, and is held to LLVM 22" in output.splitlines()[-1]


FORK = """
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
extern "C" void *LLVMRunPasses(void *module, const char *passes, void *machine, void *options) {
  auto print = (char *(*)(void *))dlsym(RTLD_NEXT, "LLVMPrintModuleToString");
  const char *text = print(module);
  for (const char *at = text; (at = strchr(at, '<')); ++at)
    if (at[1] >= '0' && at[1] <= '9' && strstr(text, "alloca"))
      abort();
  return ((decltype(&LLVMRunPasses))dlsym(RTLD_NEXT, __func__))(module, passes, machine, options);
}
"""


def test_a_deviation_does_not_excuse_a_fork_that_aborts_on_vectors(cli, newest_llvm):
    (cli.folder / "fork.cpp").write_text(FORK)
    build = ["c++", "-shared", "-fPIC", "fork.cpp", "-o", "fork.so", "-ldl"]
    subprocess.run(build, cwd=cli.folder, check=True)
    only = "--only=transforms.amdgpu-promote-alloca.vector.verifies"
    env = {"LD_PRELOAD": str(cli.folder / "fork.so")}
    cli("certify", newest_llvm.spec, only, "--seed=1", "--jobs=1", env=env, status=1)
    assert requirement(cli, only.partition("=")[2])["outcome"] == "crash"
