"""The stored sample's survivors all have a kind, and the manual gives its score."""

import runpy

from command_line import REPOSITORY

BENCHMARK = REPOSITORY / "benchmarks/mutation"
SCORES = runpy.run_path(str(BENCHMARK / "scores.py"))
ROWS = list(SCORES["read_rows"](BENCHMARK / "sample.jsonl").values())


def test_just_the_survivors_have_a_kind():
    assert len(ROWS) == 500
    assert {row.id for row in ROWS if row.fate == "survives"} == set(SCORES["read_verdicts"]())


def test_the_figures_have_the_score():
    *_, overall = SCORES["summary"](ROWS, SCORES["read_verdicts"]())
    percentage = overall.rpartition("(")[2].removesuffix(")")
    assert percentage in (REPOSITORY / "docs/figures.md").read_text()
