"""Certifies every release of LLVM and every bundled adapter, and publishes `reports/published/`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from llconform.adapters.launch import named_adapters
from llconform.adapters.llvm.installs import install_advice, installed
from llconform.cases.stored import read_stored
from llconform.cases.vocabularies import SUITES
from llconform.reference.ir.model.versions import RELEASES
from llconform.reports import summary
from llconform.reports.markdown import table
from llconform.reports.model import REPORT_FORMAT, Report

REPOSITORY = Path(__file__).resolve().parent.parent
PUBLISHED = REPOSITORY / "reports/published"
INTRODUCTION = """\
# Conformance of LLVM and other libraries

`make matrix` writes this folder, from a default `certify` with seed 1. A cell gives the
requirements that pass, of those that were tested; the rest fail in a known way, unless they are
counted in bold. Each name links to its certificate, with its failures and all that was not tested.
"""


def cell(report: Report, suite: str) -> str:
    score = summary.Score.of([each for each in report.requirements if each.suite == suite])
    if not score.tested:
        return ""
    return f"{score.passed}/{score.tested}" + f" **{score.failed} fail**" * bool(score.failed)


def certify(spec: str) -> list[str]:
    known = Path(f"corpus/known/{spec}.toml")
    command = [sys.executable, "-m", "llconform", "certify", spec, "--seed=1"]
    name = spec.replace(":", "-")
    with TemporaryDirectory() as folder:
        options = [f"--out={folder}", *[f"--known={known}"] * known.exists()]
        subprocess.run([*command, *options], stdout=subprocess.DEVNULL)
        report = read_stored(Path(folder, "report.json"), Report, REPORT_FORMAT)
        certificate = Path(folder, "summary.md").read_text().replace(folder, "llconform-out")
        (PUBLISHED / f"{name}.md").write_text(certificate.replace(f"{REPOSITORY}/", ""))
        shutil.copy(Path(folder, "badge.svg"), PUBLISHED / f"{name}.svg")
    print(summary.headline(report), flush=True)
    link = f"[{summary.subject(report)}]({name}.md)"
    known_failures = str(summary.known_count(report))
    return [link, report.level, known_failures, *(cell(report, suite) for suite in SUITES)]


def main() -> None:
    os.chdir(REPOSITORY)
    if missing := sorted(set(RELEASES) - {each.version for each in installed()}):
        sys.exit("\n".join(f"LLVM {each} is missing. {install_advice(each)}" for each in missing))
    shutil.rmtree(PUBLISHED, ignore_errors=True)
    PUBLISHED.mkdir()
    specs = [*(f"llvm:{each}" for each in RELEASES), *sorted(named_adapters())]
    rows = [["Implementation", "Level", "Known failures", *SUITES], *map(certify, specs)]
    (PUBLISHED / "README.md").write_text(f"{INTRODUCTION}\n{table(rows)}\n")


if __name__ == "__main__":
    main()
