import shutil

from llconform.adapters.llvm import build
from llconform.cases.vocabularies import SUITES


def test_a_suites_digest_covers_its_own_and_the_shared_headers(tmp_path, monkeypatch):
    sources = shutil.copytree(build._SOURCES, tmp_path / "driver")
    monkeypatch.setattr(build, "_SOURCES", sources)

    def changed_by(name):
        before = {suite: build.driver_digest(suite) for suite in SUITES}
        (sources / name).write_text("// Another text.\n")
        return {suite for suite in SUITES if build.driver_digest(suite) != before[suite]}

    assert changed_by("ppc.cpp") == changed_by("ppc_operands.h") == {"ppc"}
    assert changed_by("driver.h") == changed_by("main.cpp") == set(SUITES)
