import pytest
from command_line import CommandLine, fake
from msgspec.structs import replace

from llconform.cases.errors import UsageError
from llconform.corpus.known import deviations, read_known
from llconform.triage.known_failures import known_cases


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    cli = CommandLine(tmp_path_factory.mktemp("known"))
    cli.certify(fake("self-loop:wrong"), "--write-known=known.toml", status=1)
    return cli.folder / "known.toml"


def outcomes(cli):
    return sorted(each["outcome"] for each in cli.report()["findings"])


def test_a_known_failure_is_tolerated_and_listed(cli, known):
    assert "but for 1 known failure" in cli.certify(fake("self-loop:wrong"), "--known", known)
    assert outcomes(cli) == ["known"]


@pytest.mark.parametrize("other", ["repeated-edge:wrong", "rarely:wrong", "dead-block:segfault"])
def test_another_defect_of_the_same_requirement_still_fails(cli, known, other):
    cli.certify(fake("self-loop:wrong", other), "--known", known, status=1)
    assert outcomes(cli).count("known") == 1
    assert len(outcomes(cli)) > 1


def test_a_fixed_entry_is_reported(cli, known):
    assert "fixed: its case passes" in cli.certify(fake(), "--known", known, status=1)


def test_an_entry_that_now_fails_otherwise_excuses_nothing(cli, known):
    assert "unmatched" in cli.certify(fake("self-loop:error"), "--known", known, status=1)
    assert outcomes(cli) == ["crash"]


def test_writing_keeps_what_the_file_holds(cli, known):
    before = "# my notes\n" + known.read_text().replace("Not yet explained", "Mine")
    (cli.folder / "k.toml").write_text(before)
    faulty = fake("self-loop:wrong", "repeated-edge:error")
    cli.certify(faulty, "--known=k.toml", "--write-known=k.toml", status=1)
    assert (cli.folder / "k.toml").read_text().startswith(before)
    assert len(read_known(cli.folder / "k.toml")) == 2
    cli.certify(faulty, "--known=k.toml")


@pytest.mark.parametrize(
    "resave",
    [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n"), str.rstrip],
    ids=["byte-order mark", "CRLF", "no final newline"],
)
def test_a_file_reads_the_same_however_it_is_saved(tmp_path, known, resave):
    (tmp_path / "k.toml").write_bytes(resave(known.read_text()).encode())
    assert read_known(tmp_path / "k.toml") == read_known(known)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 2", "format = 3", "upgrade llconform"),
        ("format = 2", "", "`format`"),
        ("[[failure]]", "[[failures]]", "unknown field `failures`"),
        ("[[failure]]", "[[failure]", r"line \d"),
        ('"cfg.dominators"', '"cfg.dominator"', "did you mean 'cfg.dominators'"),
        ('"wrong"', '"pass"', "must be one of"),
        ("successors", "edges", "failure 1: .*`successors`"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, known, old, new, cause):
    path = tmp_path / "k.toml"
    path.write_text(known.read_text().replace(old, new))
    with pytest.raises(UsageError, match=f"k.toml: .*{cause}"):
        known_cases(read_known(path), str(path), 22)


def test_a_known_failure_does_not_make_declined_cases_tested(cli, known):
    cli.certify(fake("nearly-always:decline", "self-loop:wrong"), "--known", known, status=3)


def test_a_blanket_entry_covers_only_cases_with_its_features(cli, known):
    (cli.folder / "k.toml").write_text(
        known.read_text().replace("reason", 'incidental = ["*"]\nreason')
    )
    cli.certify(fake("self-loop:wrong", "repeated-edge:wrong"), "--known=k.toml", status=1)
    for finding in cli.report()["findings"]:
        assert ("self-loop" in finding["signature"]["features"]) == (finding["outcome"] == "known")


def test_an_entry_whose_case_makes_no_sense_is_named():
    entry = deviations("transforms", 22)[0]
    nonsense = replace(entry, case=entry.case.replace("define", "defile"))
    with pytest.raises(UsageError, match=r"k\.toml: failure 1: its case is malformed"):
        known_cases([nonsense], "k.toml", 22)
