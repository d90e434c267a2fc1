import pytest
from command_line import fake, wait_until

from llconform.adapters import host
from llconform.adapters.implementation import Supervision
from llconform.adapters.launch import launch
from llconform.adapters.protocol import read_reply
from llconform.adapters.smoke import smoke_test
from llconform.cases.cfg import DOMINATORS, Dominators, Graph
from llconform.cases.errors import CannotTest
from llconform.cases.gep.layouts import Validity
from llconform.cases.outcomes import Outcome

STRICT = Supervision(timeout=2, memory_limit=200)
PLAIN, LOOPING = Graph(((1,), ())), Graph(((1,), (1,)))

MISDEEDS = [
    ("exit", Outcome.CRASH, "giving up"),
    ("segfault", Outcome.CRASH, "signal 11"),
    ("orphan", Outcome.CRASH, "status 1"),
    ("swell", Outcome.CRASH, "200 MB"),
    ("hang", Outcome.TIMEOUT, "no complete line"),
    ("echo", Outcome.ADAPTER_ERROR, "echoed"),
    ("garbage", Outcome.ADAPTER_ERROR, "debug: hello there"),
    ("chatter", Outcome.ADAPTER_ERROR, "not JSON"),
    ("mistyped", Outcome.ADAPTER_ERROR, "does not fit the protocol"),
    ("flood", Outcome.ADAPTER_ERROR, "without ending the line"),
    ("out-of-turn", Outcome.ADAPTER_ERROR, "out of turn"),
]


def supervision_for(misdeed):
    return STRICT if misdeed == "hang" else Supervision(memory_limit=STRICT.memory_limit)


@pytest.mark.parametrize("when", ["hello", "always"])
@pytest.mark.parametrize(("misdeed", "_", "explanation"), MISDEEDS)
def test_broken_from_the_start_cannot_be_tested(when, misdeed, _, explanation):
    with (
        pytest.raises(CannotTest, match=explanation),
        launch(fake(f"{when}:{misdeed}"), ["cfg"], supervision_for(misdeed)) as implementation,
    ):
        smoke_test(implementation, ["cfg"])


@pytest.mark.parametrize(
    ("misdeed", "outcome", "explanation"),
    [
        *MISDEEDS,
        ("twice", Outcome.ADAPTER_ERROR, "out of turn"),
        ("error", Outcome.CRASH, "script"),
    ],
)
def test_later_trouble_is_pinned_on_its_case(misdeed, outcome, explanation, cli, monkeypatch):
    monkeypatch.chdir(cli.folder)
    with launch(fake(f"self-loop:{misdeed}"), ["cfg"], supervision_for(misdeed)) as implementation:
        first, second, third = implementation.ask(DOMINATORS, [PLAIN, LOOPING, PLAIN])
    monkeypatch.undo()
    assert first == third == Dominators([None, 0])
    assert second.outcome is outcome
    assert explanation in second.detail
    wait_until(lambda: not cli.processes(), seconds=20)


@pytest.mark.parametrize(
    ("declared", "explanation"),
    [
        ({"protocol": 2}, "speaks protocol 2"),
        ({"operations": ["cfg.dominator"]}, "did you mean 'cfg.dominators'"),
        ({"lacks": ["cfg.dead-blocks"]}, "did you mean 'cfg.dead-block'"),
        ({"limit": {}}, "unknown field `limit`"),
    ],
)
def test_a_mistaken_declaration_is_refused(declared, explanation):
    with pytest.raises(CannotTest, match=explanation):
        launch(fake(**declared), ["cfg"])


@pytest.mark.parametrize("when", ["hello", "self-loop"])
def test_a_timeout_that_does_not_recur_is_no_failure(when, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with launch(fake(f"{when}:stall-once"), ["cfg"], STRICT) as implementation:
        assert list(implementation.ask(DOMINATORS, [PLAIN, LOOPING])) == [Dominators([None, 0])] * 2
    assert (tmp_path / "stalled").exists()


def test_a_shortened_timeout_is_not_retried(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with launch(fake("always:stall-once"), ["cfg"]) as implementation, implementation.waiting(0.5):
        assert implementation.ask_one(DOMINATORS, PLAIN).outcome is Outcome.TIMEOUT


@pytest.mark.parametrize(("demanding", "answered"), [(True, True), (False, False)])
def test_a_demanding_case_gets_longer_the_second_time(demanding, answered, monkeypatch):
    monkeypatch.setattr(Graph, "is_demanding", lambda _: demanding)
    with launch(fake("always:slow"), ["cfg"], Supervision(timeout=1)) as implementation:
        assert isinstance(implementation.ask_one(DOMINATORS, PLAIN), Dominators) is answered


@pytest.mark.parametrize(("declared", "held_to"), [(99, 22), (23, 22), (7, 13), (16, 16)])
def test_an_unknown_version_is_held_to_the_nearest_known(declared, held_to):
    with launch(fake(llvm_version=declared, oldest_llvm_version=declared), ["cfg"]) as running:
        declaration = running.declaration
    assert declaration.llvm_version == declaration.oldest_llvm_version == held_to
    assert declaration.declared_llvm_version == (None if declared == held_to else declared)


def test_a_name_cannot_start_a_line_of_a_log():
    with launch(fake(name="::a\n::error::b", version="1\r\x1b\u2028"), ["cfg"]) as running:
        assert running.declaration.name == "a\\n::error::b"
        assert running.declaration.version.isprintable()


def test_bytes_that_are_not_utf8_in_an_answer_are_escaped():
    line = host._reply_line(1, Validity(False, error="bad \udcff"))
    assert read_reply(line, 1, Validity) == Validity(False, error="bad \\udcff")


def test_stderr_alone_is_no_failure(cli):
    assert "conforms" in cli.certify(fake("always:noisy"))


def test_a_broken_adapter_exits_3_and_shows_the_line(cli):
    assert "debug: hello there" in cli.certify(fake("always:garbage"), status=3)


def test_garbage_on_some_cases_is_no_verdict_on_the_implementation(cli):
    cli.certify(fake("self-loop:garbage"), status=3)
    assert [each["outcome"] for each in cli.report()["findings"]] == ["adapter-error"]


@pytest.mark.parametrize(
    "spec", [fake(operations=[]), fake("always:decline"), "exec:/no/such/file"]
)
def test_nothing_supported_exits_3(cli, spec):
    assert "conforms" not in cli.certify(spec, status=3)


def test_little_support_is_not_presented_as_more(cli):
    output = cli.certify(fake(lacks=["cfg.dead-block"]))
    assert "conforms at level core in cfg (1 of " in output
    assert "cfg cases with dead-block" in output
    assert "cfg cases with blocks over 4" in output
    assert "#1a7f37" not in (cli.out / "badge.svg").read_text()


def test_no_process_outlives_a_killed_run(cli):
    running = cli.start("certify", fake("self-loop:hang"), "--suite=cfg", "--timeout=500")
    wait_until(lambda: any("-S" in each.cmdline() for each in cli.processes()))
    running.kill()
    running.communicate()
    wait_until(lambda: not cli.processes(), seconds=20)


def test_a_narrow_limit_qualifies_a_clean_sweep(cli):
    (cli.folder / "tiny.py").write_text(
        "from llconform.adapters.reference.cfg import Reference\n"
        "class Tiny(Reference): limits = {'cfg.blocks': 4}\n"
    )
    assert "cfg (" in cli.certify("py:tiny:Tiny").splitlines()[-1]
    assert "#1a7f37" not in (cli.out / "badge.svg").read_text()
