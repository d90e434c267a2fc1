from itertools import permutations

from llconform.cases.findings import Finding, Origin, Signature
from llconform.cases.outcomes import Level, Outcome
from llconform.reports.model import merged, one_per_cause


def finding(feature, at_fault="dominators", outcome=Outcome.WRONG, level=Level.CORE, flaky=False):
    return Finding(
        requirement=f"cfg.{feature}",
        requirements=(f"cfg.{feature}",),
        outcome=outcome,
        signature=Signature(f"cfg.{feature}", Outcome.WRONG, at_fault, (feature,)),
        level=level,
        origin=Origin.GENERATED,
        path=feature,
        operation="cfg.dominators",
        case={"successors": [[]]},
        message="",
        flaky=flaky,
    )


def listed(*findings):
    """The hits of each finding that remains, which are the same in any order."""
    first, *others = map(merged, permutations(findings))
    assert all(each == first for each in others)
    assert {name for f in first for name in f.requirements} == {f.requirement for f in findings}
    return {each.path: each.hits for each in first}


def test_flaky_findings_of_one_manner_are_one():
    assert listed(*(finding(feature, flaky=True) for feature in "abc")) == {"a": 3}


def test_a_steady_finding_stands_for_a_flaky_one_but_not_for_another_steady_one():
    assert listed(finding("a", flaky=True), finding("b"), finding("c")) == {"b": 2, "c": 1}


def test_a_flaky_finding_stays_beside_a_known_one_and_another_operations():
    others = finding("b", outcome=Outcome.KNOWN), finding("c", at_fault="loops")
    assert listed(finding("a", flaky=True), *others) == {"a": 1, "b": 1, "c": 1}


def test_a_flaky_finding_at_core_is_not_put_down_to_one_at_exact():
    exact = finding("b", level=Level.EXACT), finding("c", level=Level.EXACT, flaky=True)
    assert listed(finding("a", flaky=True), *exact) == {"a": 1, "b": 2}


def test_a_family_keeps_its_flaky_causes_apart_for_a_campaign_to_sample():
    assert len(one_per_cause([finding("a", flaky=True), finding("b")])) == 2
