"""A young implementation gets one finding for each gap, and a file that holds."""

import tomllib

import pytest
from command_line import REPOSITORY, CommandLine

GAPS = "nounwind freeze noundef"
ONLY = [f"--only=text.{each}" for each in ("freeze", "function-attribute", "parameter-attribute")]


def certify(cli, gaps, *options, status):
    env = {"PYTHONPATH": str(REPOSITORY / "tests"), "YOUNG": gaps}
    return cli("certify", "py:young:Young", *ONLY, "--jobs=1", *options, env=env, status=status)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    cli = CommandLine(tmp_path_factory.mktemp("gaps"))
    certify(cli, GAPS, "--seed=1", "--write-known=k.toml", status=1)
    return cli


def test_each_keyword_is_one_entry_and_they_share_a_reason(written):
    file = tomllib.loads((written.folder / "k.toml").read_text())
    assert sorted(each["features"] for each in file["failure"]) == [
        [w] for w in sorted(GAPS.split())
    ]
    assert {each["reason"] for each in file["failure"]} == set(file["reasons"])
    assert len(file["reasons"]) == 1
    reach = [each["cases"] for each in written.report()["findings"]]
    assert reach == sorted(reach, reverse=True)


def test_the_file_holds_on_another_seed_and_is_folded_to_a_count(written, cli):
    printed = certify(cli, GAPS, "--seed=2", "--known", written.folder / "k.toml", status=0)
    assert "3 entries, for" in printed
    assert "noundef" not in printed.partition("Known failures")[2].partition("Not tested")[0]
    assert (cli.out / "summary.md").read_text().count(" hits)") == 3


def test_one_more_keyword_fails_and_a_fixed_one_is_removed(written, cli):
    path = cli.folder / "k.toml"
    path.write_text((written.folder / "k.toml").read_text())
    certify(cli, "freeze noundef optsize", "--known=k.toml", "--write-known=k.toml", status=1)
    new = [each["signature"] for each in cli.report()["findings"] if each["outcome"] != "known"]
    assert [each["features"] for each in new] == [["optsize"]]
    listed = {each["features"][0] for each in tomllib.loads(path.read_text())["failure"]}
    assert listed == {"freeze", "noundef", "optsize"}


def test_an_entry_of_format_1_for_the_simplest_case_of_a_gap_covers_the_gap(cli):
    text = "\\ndeclare void @f() #0\\n\\nattributes #0 = { optsize }\\n"
    (cli.folder / "k.toml").write_text(
        'format = 1\n[[failure]]\nrequirement = "text.function-attribute.parse"\n'
        'outcome = "wrong"\nat_fault = "parse.rejects"\nreason = "A gap."\n'
        'features = ["function-attribute", "optsize"]\n'
        f"""case = '{{"text":"{text}","llvm_version":22}}'\n"""
    )
    env = {"PYTHONPATH": str(REPOSITORY / "tests"), "YOUNG": "optsize"}
    only = "--only=text.function-attribute.parse"
    cli("certify", "py:young:Young", only, "--known=k.toml", "--seed=1", env=env)


def test_a_missing_rule_of_level_exact_and_an_unknown_keyword_fail_their_requirements(cli):
    rules = [
        *("debug.fixed-point", "profile.unknown-weights", "profile.values"),
        "convergence.unmixed",
    ]
    ids = [f"verify.{each}" for each in (*rules, "accepts.keywords")]
    env = {"PYTHONPATH": str(REPOSITORY / "tests"), "YOUNG": " ".join([*rules, "optsize"])}
    only = [f"--only={each}" for each in ids]
    cli("certify", "py:young:Young", *only, "--level=exact", "--seed=1", env=env, status=1)
    outcomes = {each["id"]: each["outcome"] for each in cli.report()["requirements"]}
    assert outcomes == dict.fromkeys(ids, "wrong")
