"""The page on mutants gives the figures of the stored samples, whose survivors all have a kind."""

import runpy

import pytest
from command_line import REPOSITORY

BENCHMARK = REPOSITORY / "benchmarks/mutation"


@pytest.mark.parametrize("sample", ["first", "fresh"])
def test_the_page_has_the_score_of_a_sample(sample):
    scores = runpy.run_path(str(BENCHMARK / "scores.py"))
    rows = list(scores["read_rows"](BENCHMARK / f"results/{sample}.jsonl").values())
    verdicts = scores["read_verdicts"]()
    assert len(rows) == 500
    assert [row.id for row in rows if row.fate == "survives" and row.id not in verdicts] == []
    *_, overall, _ = scores["summary"](rows, verdicts)
    percentage = overall.rpartition("(")[2].removesuffix(")")
    assert f"**{percentage}**" in (REPOSITORY / "docs/mutation.md").read_text()
