from itertools import permutations

from msgspec.structs import replace

from llconform.cases.findings import Finding, Origin, Signature
from llconform.cases.outcomes import Level, Outcome
from llconform.triage.ledger import merged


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


def said(error, *features):
    one = finding("-".join([*error.split(), *features]))
    return replace(one, signature=replace(one.signature, features=features, error=error))


def test_one_message_is_one_finding_with_the_features_that_its_cases_share():
    (one,) = merged(
        [said("no such thing", "icmp", "pointer"), said("no such thing", "icmp", "vector")]
    )
    assert (one.signature.features, one.hits) == (("icmp",), 2)


def test_another_message_or_nothing_in_common_is_another_finding():
    assert len(merged([said("no such thing", "icmp"), said("not at all", "icmp")])) == 2
    assert len(merged([said("no such thing", "icmp"), said("no such thing", "fence")])) == 2


def test_findings_are_ranked_by_the_cases_that_they_fail():
    few, many = replace(finding("a"), hits=9, cases=3), replace(finding("b"), hits=5, cases=5)
    known = replace(finding("c", outcome=Outcome.KNOWN), cases=99)
    assert [each.path for each in merged([known, few, many])] == ["b", "a", "c"]
