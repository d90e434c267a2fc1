"""Nothing in `--out` is lost: not the user's files, not the last report, not a run's findings."""

import shutil
import signal
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from command_line import fake, wait_until

from llconform import output
from llconform.cases.errors import UsageError

REPORTS = ["report.json", "report.html", "summary.md", "junit.xml", "badge.svg"]
FAULTY = fake("self-loop:wrong")


@pytest.mark.parametrize("name", REPORTS)
def test_a_file_that_the_kit_did_not_write_is_not_replaced(tmp_path, name):
    (tmp_path / name).write_text("## Mine, about llconform\n")
    with pytest.raises(UsageError, match=f"{name} was not written by"), output.claimed(tmp_path):
        pass
    assert [each.read_text() for each in tmp_path.iterdir()] == ["## Mine, about llconform\n"]


def test_the_report_of_an_earlier_release_may_be_replaced(tmp_path):
    shutil.copy(Path(__file__).parent.parent / "stored/format-1/report.json", tmp_path)
    with output.claimed(tmp_path):
        output.write_report(output.earlier_report(tmp_path), tmp_path)
    with output.claimed(tmp_path):
        assert sorted(each.name for each in tmp_path.iterdir()) == sorted(REPORTS)


def test_a_report_stays_until_the_next_is_ready_which_says_what_changed(cli):
    cli.certify(FAULTY, status=1)
    before = {name: (cli.out / name).read_bytes() for name in REPORTS}
    assert "skipped" not in ET.parse(cli.out / "junit.xml").getroot().attrib
    cli.certify("exec:/no/such/file", status=3)
    cli("fuzz", "exec:/no/such/file", "--for=1s", status=3)
    assert before == {name: (cli.out / name).read_bytes() for name in REPORTS}
    assert "0 new, 0 fixed" in cli.certify(FAULTY, status=1)
    printed = cli.certify(fake("repeated-edge:error"), status=1)
    assert "1 new, 1 fixed" in printed
    assert "fixed: cfg.dominators, wrong in dominators [cycle, self-loop]" in printed


def test_an_interrupted_certification_keeps_its_findings_and_says_that_it_is_incomplete(cli):
    slow = fake("self-loop:wrong", "in-the-end:hang", limits={"cfg.blocks": 6})
    running = cli.start("certify", slow, "--suite=cfg", "--jobs=1", "--timeout=500")
    (folder,) = wait_until(lambda: list(cli.out.glob("findings/*")))
    assert "0 of 1 families of cases done" in running.stdout.readline()
    running.send_signal(signal.SIGINT)
    assert "Incomplete." in cli.finish(running, status=130)
    report = cli.report()
    assert (report["complete"], report["verdict"]) == (False, "does not conform")
    assert [cli.out / each["path"] for each in report["findings"]] == [folder]
    assert "incomplete" in (cli.out / "badge.svg").read_text()
