"""The kit among a project's own files and pytest settings."""

import subprocess
import sys

from command_line import fake

SUITES = ["--pyargs", "llconform.suites", "--llconform-suite=cfg", "-k", "cfg.dominators or mine"]
OWN_OPTION = "def pytest_addoption(parser): parser.addoption('--impl')"


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert "Traceback" not in result.stderr, result.stderr
    return result.returncode, result.stdout + result.stderr


def test_the_suites_are_collected_under_any_naming(tmp_path):
    settings = "[pytest]\npython_files = check_*.py verify.py\npython_functions = check_* given\n"
    (tmp_path / "pytest.ini").write_text(settings)
    status, output = run_pytest(tmp_path, *SUITES, "--impl", fake("self-loop:wrong"))
    assert status == 1 and "1 failed" in output and "error" not in output.splitlines()[-1]


def test_a_projects_tests_do_not_pass_for_suites_that_were_not_collected(tmp_path):
    (tmp_path / "test_mine.py").write_text("def test_mine(): assert True")
    status, output = run_pytest(tmp_path, ".", *SUITES, "--ignore-glob=/*/test_requirements.py")
    assert status == 4 and "none of llconform's requirements" in output


def test_a_project_keeps_its_own_impl_option(tmp_path):
    (tmp_path / "conftest.py").write_text(OWN_OPTION)
    status, output = run_pytest(tmp_path, *SUITES, "--impl=theirs")
    assert status == 4 and "--llconform-impl" in output
    ours = f"--llconform-impl={fake('self-loop:wrong')}"
    assert run_pytest(tmp_path, *SUITES, "--impl=theirs", ours)[0] == 1


def test_generate_replaces_only_what_it_wrote(cli):
    first, second = (cli.out / f"cfg-0000{number}.ll" for number in range(2))
    cli("generate", "cfg", "--count=2", "--seed=1")
    cli("generate", "cfg", "--count=2", "--seed=2")
    before = first.read_text()
    second.write_text("mine")
    assert second.name in cli("generate", "cfg", "--count=2", "--seed=3", status=2)
    assert (first.read_text(), second.read_text()) == (before, "mine")
