"""Fixtures for the tests that need an installed LLVM, or the command line.

`LLCONFORM_TEST_LLVM` lists the major versions to test; by default, all that are installed.
With `LLCONFORM_SKIPS_FAIL`, a test that lacks a tool or a library fails instead of being skipped.
"""

import os
import re
import shutil
import signal

import pytest
from command_line import CommandLine

from llconform.adapters.llvm.installs import installed

# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

FOUND = installed() if shutil.which((os.environ.get("CXX") or "c++").split()[0]) else []
BY_VERSION = {str(each.version): each for each in FOUND}
INSTALLS = [BY_VERSION.get(v) for v in os.environ.get("LLCONFORM_TEST_LLVM", "").split()] or FOUND
NO_LLVM = "live test: needs a C++ compiler and LLVM 13 or later with headers (llvm-NN-dev)"
#: These start many processes, or certify whole suites. `make test` leaves them to `make test-slow`.
SLOW = (
    "tests/campaign/",
    *(f"tests/test_{name}.py" for name in ("edge_cases", "manual_commands", "planted_faults")),
    "tests/test_real_implementations.py",
    *(f"tests/triage/test_{name}.py" for name in ("gaps", "known_failures")),
    *(f"tests/harness/test_{name}.py" for name in ("choosing_cases", "command_line", "examples")),
    *(f"tests/harness/test_{name}.py" for name in ("findings", "in_a_project", "packaging")),
    *(f"tests/harness/test_{name}.py" for name in ("misbehaving_adapters", "verdicts")),
)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(SLOW):
            item.add_marker(pytest.mark.slow)
        if {"llvm", "newest_llvm", "llvm_14", "llvm_22"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.live)


def _without_excuses(report):
    if os.environ.get("LLCONFORM_SKIPS_FAIL") and report.skipped:
        reason = str(report.longrepr)
        if re.search("live test|could not import", reason):
            report.outcome, report.longrepr = "failed", f"must not be skipped: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _without_excuses((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_excuses((yield))


@pytest.fixture(params=INSTALLS or [None], ids=lambda each: f"llvm{each.version if each else ''}")
def llvm(request):
    """Each installed version in turn."""
    return request.param or pytest.skip(NO_LLVM)


@pytest.fixture
def newest_llvm():
    return (INSTALLS and INSTALLS[-1]) or pytest.skip(NO_LLVM)


@pytest.fixture
def cli(tmp_path):
    """Runs the `llconform` command in an empty folder."""
    return CommandLine(tmp_path)
