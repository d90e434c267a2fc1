from msgspec.structs import replace

from llconform.campaign.ledger import Ledger
from llconform.cases.findings import Finding, Origin, Signature
from llconform.cases.outcomes import Level, Outcome
from llconform.triage.explanations import Explanations


def sample(*features, at_fault="dominators"):
    return Finding(
        requirement="cfg.dominators",
        outcome=Outcome.WRONG,
        signature=Signature("cfg.dominators", Outcome.WRONG, at_fault, features),
        level=Level.CORE,
        origin=Origin.GENERATED,
        path=f"findings/{at_fault}-{'-'.join(features)}",
        operation="cfg.dominators",
        case={"successors": [[]]},
        message="",
        shrunk=False,
    )


def steady(finding):
    return replace(finding, shrunk=True)


def flaky(finding):
    return replace(finding, shrunk=True, flaky=True)


def gone(finding):
    return None


def listed_after(*attempts):
    """Each attempt is a sample, and what comes of shrinking it."""
    ledger = Ledger([], [])
    for failure, shrink in attempts:
        ledger.take([], [failure], seconds=1)
        chosen = ledger.next_to_shrink(lambda each: True, urgent=False)
        ledger.settle(chosen, shrink(chosen), seconds=0)
    return [(*each.signature.features, each.flaky) for each in ledger.findings()]


def test_flaky_failures_are_one_finding_whether_or_not_they_come_again():
    attempts = (sample("cycle"), gone), (sample("switch"), flaky), (sample("dead-block"), gone)
    assert listed_after(*attempts) == [("cycle", True)]


def test_a_flaky_finding_hides_neither_a_steady_defect_nor_another_operations():
    attempts = (
        (sample("cycle"), gone),
        (sample("switch"), steady),
        (sample("dead-block", at_fault="loops"), flaky),
    )
    assert listed_after(*attempts) == [("cycle", True), ("switch", False), ("dead-block", True)]


def test_a_flaky_findings_cause_does_not_spare_a_later_failure_its_reruns():
    finding = sample("cycle")
    explanations = Explanations([flaky(finding)])
    assert finding.cause not in explanations
    explanations.add(steady(finding))
    assert finding.cause in explanations


def test_a_known_failure_that_is_flaky_stands_only_for_failures_with_its_features():
    known = replace(flaky(sample("cycle")), outcome=Outcome.KNOWN, reason="a race")
    explanations = Explanations([known])
    assert explanations.likeliest(sample("cycle", "switch").cause) == known
    assert explanations.likeliest(sample("switch").cause) is None
