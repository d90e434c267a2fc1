import os
import subprocess
import sys
import tomllib

import pytest
from command_line import REPOSITORY, fake

EXAMPLE = (REPOSITORY / "examples/python/adapter.py").read_text()


def run_pytest(folder, *arguments, env=None):
    command = [sys.executable, "-m", "pytest", "-q", *arguments]
    environment = os.environ | (env or {})
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["certify", "refrence"], "did you mean 'reference'"),
        (["certify", "--suite=cgf"], "unknown suite 'cgf'"),
        (["certify", "--suite=cfg,text"], "--suite cfg --suite text"),
        (["fuzz", "exec:absent", "--for=1h", "--against=upstream"], "implementation 'upstream'"),
        (["certify", "py:nocolon"], "py:module:Class"),
        (["certify", "exec:"], "needs a command"),
        (["certify", "llvm:22.1"], "llvm:22"),
        (["certify", "--suite=cfg", "--known=absent.toml"], "absent.toml: No such file"),
        (["certify", "--jobs=0"], "--jobs"),
        (["certify", "--suite=cfg", "--passes=gvn"], "--suite transforms"),
        (["certify", "--out=/dev/null/x"], "cannot write to"),
        (["fuzz", "reference", "--for=10"], "such as 30s"),
        (["fuzz", "reference", "--for=0s"], "such as 30s"),
        (["golden", "record", "reference"], "only from real LLVM"),
    ],
)
def test_wrong_usage_exits_2(cli, arguments, message):
    assert message in cli(*arguments, status=2)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("llvm:99", "apt-get install g++ llvm-99-dev"),
        ("llvm:/no/llvm-config", "cannot run /no/llvm-config"),
        ("py:absent:Class", "llconform: cannot load absent:Class: No module named 'absent'"),
        ("py:json:JSONDecoder", "not a subclass"),
    ],
)
def test_a_missing_implementation_exits_3(cli, spec, message):
    assert message in cli.certify(spec, status=3)


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"CXX": "no-such-compiler"}, "apt-get install g++"),
        ({"CXXFLAGS": "-include absent.h"}, "absent.h"),
    ],
)
def test_a_failed_build_exits_3(cli, newest_llvm, env, message):
    assert message in cli.certify(newest_llvm.spec, env=env, status=3)


def test_an_llvm_is_not_compared_with_itself(cli, newest_llvm):
    both = f"llvm:{newest_llvm.config.parent}", f"--against={newest_llvm.spec}"
    assert "the same code" in cli("fuzz", *both, "--for=1s", status=2)


def test_the_version_is_the_packages(cli):
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    assert cli("--version") == f"llconform {project['version']}\n"


@pytest.mark.parametrize(
    "command",
    [["schema"], ["certify", fake(limits={"cfg.blocks": 3}), "--suite=cfg", "--jobs=1"]],
    ids=["typer", "rich"],
)
def test_a_closed_pipe_is_not_a_verdict(tmp_path, command):
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "-m", "llconform", *command]
    with open(writer, "w") as pipe:
        assert subprocess.run(words, cwd=tmp_path, stdout=pipe).returncode == 141


def test_list_names_every_requirement(cli):
    output = cli("list", "--suite=cfg")
    assert "core requirement cfg.dominators: " in output
    assert "implementations: reference" in output


def test_certify_ignores_the_folders_pytest_settings(cli):
    (cli.folder / "pytest.ini").write_text("[pytest]\naddopts = -k nothing --no-such-flag\n")
    (cli.folder / "conftest.py").write_text("raise SystemExit(9)\n")
    cli.certify(fake("self-loop:wrong"), env={"PYTEST_ADDOPTS": "--collect-only"}, status=1)


def test_a_segfault_in_a_python_adapter_does_not_end_the_run(cli):
    crash = "        if [1] in map(list, graph.successors[1:2]):\n"
    crash += "            __import__('ctypes').string_at(0)\n        print('chatter')\n"
    source = EXAMPLE.replace("        return Dominators(", crash + "        return Dominators(")
    (cli.folder / "mine.py").write_text(source)
    assert "signal 11" in cli.certify("py:mine:Dominance", status=1)
    assert cli.report()["cases"] > 1000


def test_an_adapter_registers_by_entry_point(cli):
    site = cli.folder / "site"
    (site / "mine-1.dist-info").mkdir(parents=True)
    (site / "mine.py").write_text(EXAMPLE.replace('version = "1.0"', 'limits = {"cfg.blocks": 3}'))
    (site / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    points = "[llconform.adapters]\nmy-library = mine:Dominance\n"
    (site / "mine-1.dist-info/entry_points.txt").write_text(points)
    assert "example-python conforms" in cli.certify("my-library", env={"PYTHONPATH": str(site)})


@pytest.mark.parametrize("workers", ["0", "2"])
def test_the_installed_suites_run_under_pytest(tmp_path, workers):
    options = ["--impl", fake("self-loop:wrong"), "--llconform-suite=cfg", "-n", workers]
    result = run_pytest(tmp_path, "--pyargs", "llconform.suites", *options)
    assert result.returncode == 1, result.stdout + result.stderr
    assert "1 failed" in result.stdout
    assert "signature: wrong in dominators" in result.stdout


def test_the_requirements_are_hypothesis_tests_of_an_adapter_in_process(tmp_path):
    wrong = "Dominators([None] + [0] * (len(graph.successors) - 1))"
    (tmp_path / "mine.py").write_text(
        EXAMPLE.replace("Dominators(immediate_dominators(graph.successors))", wrong)
    )
    options = ["--impl=py:mine:Dominance", "--llconform-suite=cfg", "-m=hypothesis"]
    result = run_pytest(tmp_path, "--pyargs", "llconform.suites", *options)
    assert "test_property[cfg.graphs]" in result.stdout, result.stdout + result.stderr
    assert "signature: wrong in dominators" in result.stdout


def test_the_plugin_costs_other_projects_nothing(tmp_path):
    (tmp_path / "conftest.py").write_text(
        "def pytest_addoption(parser): parser.addoption('--impl')"
    )
    (tmp_path / "test_mine.py").write_text(
        "import sys\n"
        "def test_little_is_loaded():\n"
        "    ours = {name for name in sys.modules if name.startswith(('llconform', 'msgspec'))}\n"
        "    assert ours == {'llconform', 'llconform.pytest_entry'}\n"
    )
    result = run_pytest(tmp_path, "--impl=mine")
    assert result.returncode == 0, result.stdout + result.stderr


def test_under_pytest_too_supporting_nothing_is_no_pass(tmp_path):
    options = ["--impl", fake("always:decline"), "--llconform-suite=cfg"]
    assert run_pytest(tmp_path, "--pyargs", "llconform.suites", *options).returncode == 3
