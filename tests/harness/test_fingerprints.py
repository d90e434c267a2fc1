"""Which two sides of a comparison are the same code, and what the second side is spared."""

import shutil
import subprocess
import sys

import pytest

from llconform.adapters.fingerprints import refuse_same_code
from llconform.adapters.launch import launch
from llconform.cases.errors import UsageError

ADAPTER = """
from llconform.adapters.adapter import Adapter, answers
from llconform.cases.cfg import DOMINATORS
from . import library
class One(Adapter):
    name = "mine"
    @answers(DOMINATORS)
    def dominators(self, graph): ...
class Two(One):
    def dominators(self, graph): ...
"""
SCRIPT = """
import json, sys, library
answer = {"protocol": 1, "name": "mine", "operations": []}
for line in sys.stdin:
    print(json.dumps({"id": 0, "answer": answer}), flush=True)
"""


def are_the_same(spec, other, suite="cfg"):
    with launch(spec, [suite]) as first, launch(other, [suite], is_baseline=True) as baseline:
        try:
            refuse_same_code(first, baseline)
        except UsageError:
            return True
    return False


@pytest.mark.parametrize(
    ("spec", "other", "same"),
    [
        ("reference", "py:llconform.adapters.reference.cfg:Reference", True),
        ("py:old.adapter:One", "py:copy_of_old.adapter:One", True),
        ("py:old.adapter:One", "py:alias:Other", True),
        ("py:old.adapter:One", "py:old.adapter:Two", False),
        ("py:old.adapter:One", "py:new.adapter:One", False),
        ("exec:PYTHON old/script.py", "exec:PYTHON ./copy_of_old/script.py", True),
        ("exec:PYTHON old/script.py", "exec:PYTHON old/script.py --fast", False),
        ("exec:PYTHON old/script.py", "exec:PYTHON new/script.py", False),
    ],
)
def test_code_is_known_by_its_contents(spec, other, same, tmp_path, monkeypatch):
    for name, version in [("old", 1), ("copy_of_old", 1), ("new", 2)]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "adapter.py").write_text(ADAPTER)
        (tmp_path / name / "script.py").write_text(SCRIPT)
        (tmp_path / name / "library.py").write_text(f"VERSION = {version}")
    (tmp_path / "alias.py").write_text("from old.adapter import One as Other")
    monkeypatch.chdir(tmp_path)
    assert are_the_same(*(each.replace("PYTHON", sys.executable) for each in (spec, other))) is same


def test_only_the_first_side_gets_a_forks_libraries(newest_llvm, tmp_path, monkeypatch):
    spec = newest_llvm.spec
    assert are_the_same(spec, f"llvm:{newest_llvm.config.parent.parent}", "verify")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    assert are_the_same(spec, spec, "verify")
    (library,) = newest_llvm.query("--libfiles")
    listing = subprocess.check_output(["readelf", "-d", library], text=True)
    copy = tmp_path / listing.partition("soname: [")[2].partition("]")[0]
    shutil.copy(library, copy)
    assert are_the_same(spec, spec, "verify")
    with copy.open("ab") as file:
        file.write(b"changed")
    assert not are_the_same(spec, spec, "verify")
    copy.unlink()


def test_only_the_first_side_gets_a_forks_headers(newest_llvm, tmp_path, monkeypatch):
    header = "llvm/Support/JSON.h"
    (tmp_path / header).parent.mkdir(parents=True)
    monkeypatch.setenv("CXXFLAGS", f"-I{tmp_path} -DNOT_USED_ANYWHERE")
    assert are_the_same(newest_llvm.spec, newest_llvm.spec, "hello")
    (tmp_path / header).write_text(f'#include_next "{header}"\n')
    assert not are_the_same(newest_llvm.spec, newest_llvm.spec, "hello")
