"""The feature examples have every keyword, and make requirements mean what they say."""

import re

import pytest

from llconform.cases.constructs import constructs
from llconform.cases.declaration import Declaration, Support
from llconform.cases.ir_text import FEATURES
from llconform.cases.ir_text.keywords import KEYWORDS, keywords_in
from llconform.cases.ir_text.tokens import significant
from llconform.cases.text import SPELLINGS
from llconform.cases.verify import Verdict
from llconform.cases.verify.diagnosis import diagnose
from llconform.engine.oracle import GoldenOracle
from llconform.strategies.choices import RandomChoices
from llconform.strategies.feature_examples import example, fragments_of, written_lines
from llconform.suites import build, text, verify
from llconform.suites.requirement import Mismatch, Profile

SUITES = {each.suite.name: each.suite for each in (text, verify, build)}


def support_of(suite, version=22, lacks=()):
    lacks = tuple(f"{suite}.{name}" for name in lacks)
    return Support(suite, Declaration(name="", operations=(), llvm_version=version, lacks=lacks))


def families_of(suite, support):
    requirements = SUITES[suite].requirements.values()
    return {it.family: it for it in requirements if support.follows(it.llvm_versions)}


def examples_in(suite, support):
    return next(iter(families_of(suite, support))).feature_examples(support)


def fixed_cases(requirement, support):
    return [*requirement.family.exhaustive(support, Profile.QUICK)]


@pytest.mark.parametrize(
    ("suite", "version"), [("text", 22), ("text", 14), ("verify", 22), ("build", 22)]
)
def test_no_generator_has_a_keyword_or_feature_that_the_examples_lack(suite, version):
    support = support_of(suite, version)
    known = set().union(*map(constructs, examples_in(suite, support)))
    features = (name for name, row in FEATURES.items() if version in row.versions)
    met, names = set(), {*KEYWORDS, *features, *SPELLINGS}
    for family, requirement in families_of(suite, support).items():
        count = family.bulk and 1 + family.bulk // 20
        cases = [family.generate(RandomChoices(n), support) for n in range(count)]
        cases += GoldenOracle(requirement, version).golden_cases()
        for case in filter(support.covers, cases):
            met |= (found := constructs(case) & names)
            # Only an invalid case can have what no valid one has.
            assert found <= known or diagnose(case.ir(), version).faults, (found - known, case.ir())
    assert len(met) > 200


def test_every_word_of_a_generated_module_is_a_keyword():
    family = SUITES["text"].requirements["text.modules.read"].family
    for seed in range(30):
        module = family.generate(RandomChoices(seed), support_of("text")).text
        words = {token.text for token in significant(module) if token.kind == "word"}
        assert {it for it in words if not re.fullmatch(r"(i|cc)\d+", it)} <= keywords_in(module)


def test_every_keyword_has_an_example_in_some_version():
    examples = [each for v in (22, 14) for each in examples_in("text", support_of("text", v))]
    assert set().union(*(keywords_in(each.text) for each in examples)) == KEYWORDS


def test_every_written_line_gives_an_example():
    for line in written_lines():
        versions, fragments = fragments_of(line)
        assert any(example(it, v) for v in (22, 14) if v in versions for it in fragments), line


@pytest.mark.parametrize("suite", SUITES)
def test_a_run_asks_every_example(suite):
    support = support_of(suite)
    families = [each for each in families_of(suite, support) if each.exhaustive]
    asked = {case.digest() for it in families for case in it.exhaustive(support, Profile.QUICK)}
    assert asked >= {case.digest() for case in examples_in(suite, support)}


def test_names_strings_and_comments_hold_no_keywords():
    module = (
        '@add = global i8 0, section "cold" ; hot\ndefine void @f() {\nsub:\n ret void, !or !0 }'
    )
    assert keywords_in(module) == {"global", "section", "define", "void", "ret"}
    assert keywords_in("!DIFile( ; x\n filename:") == {"!DIFile", "filename:"}


@pytest.mark.parametrize(
    ("feature", "context"),
    [
        ("icmp", "icmp eq ptr"),
        ("icmp", "icmp eq <4 x i32>"),
        ("dso_local", "= dso_local global"),
        ("dso_local", "= dso_local alias"),
        ("select", "select <4 x i1>"),
        ("phi", r"phi \{"),
        ("section", "declare .* section"),
        ("volatile", "store volatile"),
        ("calling-convention", "call coldcc"),
    ],
)
def test_a_feature_is_tried_in_each_context(feature, context):
    requirement = SUITES["text"].requirements[f"text.{feature}.read"]
    assert any(re.search(context, it.text) for it in fixed_cases(requirement, support_of("text")))


def test_a_feature_is_not_tried_in_a_context_that_is_lacking():
    support = support_of("text", lacks=["vector", "ptr"])
    cases = fixed_cases(SUITES["text"].requirements["text.icmp.read"], support)
    assert cases and not any(re.search(r"ptr|<\d", each.text) for each in cases)


@pytest.mark.parametrize("version", [22, 14])
def test_the_neighbours_of_an_invalid_module_are_valid_and_have_its_keywords(version):
    support = support_of("verify", version)
    known = set().union(*map(constructs, examples_in("verify", support)))
    seen = set()
    for family, requirement in families_of("verify", support).items():
        for case in GoldenOracle(requirement, version).golden_cases() if family.bulk else ():
            if support.covers(case) and case.fault:
                controls = SUITES["verify"].requirements[f"verify.{case.fault}"].controls
                neighbours = controls.neighbours(case)
                assert neighbours and not any(each.fault for each in neighbours)
                assert constructs(case) & known <= set().union(*map(constructs, neighbours))
                seen.add(case.fault)
    assert len(seen) > 20


@pytest.mark.parametrize(
    ("rule", "keyword"),
    [("access.sized", "null"), ("eh.parent-pad", "unreachable"), ("atomic.size", "monotonic")],
)
def test_an_unknown_keyword_does_not_hide_a_missing_rule(rule, keyword):
    cases = fixed_cases(SUITES["verify"].requirements[f"verify.{rule}"], support_of("verify"))
    assert any(case.fault == rule and keyword not in keywords_in(case.text) for case in cases)


def test_a_failure_has_its_gap_or_the_implementations_message():
    rule = SUITES["verify"].requirements["verify.debug.checksum"]
    broken = Verdict(True, broken_debug_info=True)
    with pytest.raises(Mismatch) as accepted:
        rule.check(None, Verdict(True), broken)
    assert (accepted.value.at_fault, accepted.value.gap) == ("debug.checksum", ())
    with pytest.raises(Mismatch) as rejected:
        rule.check(None, Verdict(False, "no DIFile"), broken)
    assert (rejected.value.at_fault, rejected.value.gap) == ("valid", None)
    assert rejected.value.error == "no DIFile"
