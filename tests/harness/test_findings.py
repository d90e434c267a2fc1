import json
import shlex
import subprocess
import xml.etree.ElementTree as ET

import pytest
from command_line import fake


def signatures(cli):
    return sorted(
        (each["outcome"], *each["signature"]["features"]) for each in cli.report()["findings"]
    )


def test_one_defect_gives_one_tiny_finding_that_replays(cli):
    faulty = fake("self-loop:wrong")
    output = cli.certify(faulty, status=1)
    (finding,) = cli.report()["findings"]
    assert "self-loop" in finding["signature"]["features"]
    assert len(finding["case"]["successors"]) <= 3
    assert "expected:" in output
    assert "actual:" in output
    folder = cli.out / finding["path"]
    assert "define void" in (folder / "case.ll").read_text()
    assert "WRONG cfg.dominators" in cli("replay", folder, faulty, status=1)
    assert "PASS" in cli("replay", folder, fake())
    assert "PASS" in cli("replay", folder / "case.json", "reference")
    assert ET.parse(cli.out / "junit.xml").getroot().get("failures") == "1"


def test_report_has_the_promised_fields(cli):
    cli.certify(fake("self-loop:wrong"), "--seed=5", status=1)
    report = cli.report()
    tested = [each for each in report["requirements"] if each["outcome"] != "unsupported"]
    assert [(r["id"], r["suite"], r["level"]) for r in tested] == [
        ("cfg.dominators", "cfg", "core")
    ]
    assert report["cases"] == tested[0]["cases"] > 100
    assert 1 < report["mean_size"]["cfg"] <= 4
    assert report["findings"][0]["origin"] == "generated"
    assert report["seed"] == 5


def test_the_shown_command_repeats_the_run_with_any_number_of_jobs(cli):
    cli("certify", "reference", "--suite=gep", "--jobs=1")
    first = cli.report()
    cli(*shlex.split(first["command"])[1:], "--jobs=2")
    assert (cli.report()["cases"], cli.report()["census"]) == (first["cases"], first["census"])


def test_a_crash_does_not_hide_a_wrong_answer(cli):
    cli.certify(fake("self-loop:segfault", "repeated-edge:wrong"), status=1)
    assert [each[0] for each in signatures(cli)] == ["crash", "wrong"]


def test_a_hang_is_a_finding(cli):
    cli.certify(fake("self-loop:hang"), "--timeout=2", status=1)
    assert any(each[0] == "timeout" and "self-loop" in each for each in signatures(cli))
    assert "--timeout 2.0" in (cli.out / "summary.md").read_text().partition("llconform replay")[2]


def test_a_failure_that_comes_and_goes_is_one_flaky_finding(cli):
    cli.certify(fake("at-random:wrong", limits={"cfg.blocks": 5}), status=1)
    assert [each["flaky"] for each in cli.report()["findings"]] == [True]


def test_dumped_input_replays_without_the_kit(cli):
    faulty = fake("self-loop:exit")
    cli.certify(faulty, "--dump-input=dump", status=1)
    command = shlex.split(faulty.removeprefix("exec:"))
    finding = cli.out / cli.report()["findings"][0]["path"]
    for inputs in ([finding / "input.jsonl"], (cli.folder / "dump").iterdir()):
        runs = (subprocess.run(command, input=p.read_bytes(), capture_output=True) for p in inputs)
        assert any(b"giving up" in each.stderr for each in runs)


def test_a_promoted_finding_is_replayed_by_every_run(cli, monkeypatch):
    from llconform.corpus import regressions
    from llconform.engine.sources import case_sources
    from llconform.settings import Settings
    from llconform.suites.catalogue import requirement_named

    cli.certify(fake("self-loop:wrong"), status=1)
    (finding,) = cli.report()["findings"]
    cli("promote", cli.out / finding["path"], "--dir=kept")
    monkeypatch.setattr(regressions, "FOLDER", cli.folder / "kept")
    sources = case_sources([requirement_named("cfg.dominators")], [], None, Settings(seed=0))
    replayed = [*next(sources).cases, *next(sources).cases]
    assert [json.loads(case.encoded()) for case in replayed] == [finding["case"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "truncated"),
        ('{"format": 99}', "format 99"),
        ('{"format": 1}', "missing required field"),
        ("[" * 100_000, "Expected `object`"),
    ],
)
def test_a_damaged_finding_is_named(cli, content, cause):
    (cli.folder / "case.json").write_text(content)
    output = cli("replay", ".", "reference", status=2)
    assert "case.json" in output
    assert cause in output
