"""The `text` suite's cases are what they claim to be, and `core` allows other conventions."""

import re

import pytest

from llconform.adapters.launch import launch
from llconform.adapters.reference.text import Reference
from llconform.cases.declaration import Declaration, Support
from llconform.cases.text import FLAWS, PARSE, REPRINT, SPELLINGS, Reprinted, Source
from llconform.cases.text.spellings import layout
from llconform.reduce.cases import reductions
from llconform.strategies import text
from llconform.strategies.choices import RandomChoices
from llconform.suites.requirement import Mismatch
from llconform.suites.text import suite
from llconform.suites.text.checks import keeps_the_module, prints_it_unchanged


def sources(count, version=22):
    dialect = text.Dialect(version)
    return [text.whole_module(RandomChoices(n), dialect, 1, 40) for n in range(count)]


def test_every_spelling_and_flaw_finds_a_place():
    dialect = text.Dialect()
    for name in SPELLINGS:
        assert text.one_spelling(RandomChoices(0), dialect, name).spellings == (name,)
    for name in FLAWS:
        source = text.flawed(RandomChoices(0), dialect, name)
        assert not Reference().parse(source).accepted
        assert Reference().parse(Source(text=source.printed(), llvm_version=22)).accepted


def test_a_spelled_or_flawed_case_stays_so_as_it_shrinks():
    spelled = text.one_spelling(RandomChoices(3), text.Dialect(), "crlf")
    plain, *others = reductions(spelled)
    assert plain.spellings == () and "\r" not in plain.text
    assert others and all("\r\n" in each.text for each in others if each.text)
    flawed = text.flawed(RandomChoices(3), text.Dialect(), "missing-comma")
    assert {Reference().parse(each).accepted for each in reductions(flawed)} == {False}


def test_other_conventions_pass_at_core_and_fail_at_exact():
    for source in sources(10):
        answer = Reprinted(layout.one_line(source.text))
        keeps_the_module(source, answer)
        with pytest.raises(Mismatch, match="not as LLVM prints it"):
            prints_it_unchanged(source, answer)


def test_the_lines_that_opt_adds_pass_at_exact():
    for source in sources(10):
        name = "" if "source_filename" in source.text else 'source_filename = "<stdin>"\n'
        prints_it_unchanged(source, Reprinted(f"; ModuleID = '<stdin>'\n{name}{source.text}"))


def test_whole_modules_keep_to_what_an_implementation_declares():
    lacks = ("text.vector", "text.metadata", "text.switch", "text.quoted-name")
    support = Support("text", Declaration(name="", operations=(), lacks=lacks))
    family = suite.requirements["text.modules.read"].family
    assert all(support.covers(family.generate(RandomChoices(n), support)) for n in range(20))


@pytest.mark.parametrize(("version", "is_given"), [(11, False), (17, True), (25, True)])
def test_any_declared_version_gets_its_cases_or_none(version, is_given):
    support = Support("text", Declaration(name="", operations=(), llvm_version=version))
    family = suite.requirements["text.phi.read"].family
    assert support.covers(family.generate(RandomChoices(0), support)) == is_given


@pytest.mark.parametrize("family", ["modules", "programs"])
def test_whole_modules_average_over_a_hundred_instructions(family):
    support = Support("text", Declaration(name="", operations=()))
    generate = suite.requirements[f"text.{family}.read"].family.generate
    assert sum(generate(RandomChoices(n), support).size() for n in range(100)) > 100 * 100


def test_llvm_prints_generated_modules_back_and_rejects_every_flaw(llvm):
    dialect = text.Dialect(llvm.version)
    valid = sources(200, llvm.version)
    flawed = [text.flawed(RandomChoices(n), dialect, name) for name in FLAWS for n in range(2)]
    with launch(llvm.spec, ["text"]) as implementation:
        assert [each.text for each in implementation.ask(REPRINT, valid)] == [s.text for s in valid]
        for answer in implementation.ask(PARSE, flawed):
            assert re.match(r"\d+:\d+: ", answer.error)
