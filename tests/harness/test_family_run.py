import pytest

from llconform.adapters.adapter import Unsupported, answers
from llconform.adapters.in_process import InProcess
from llconform.adapters.reference.cfg import Reference
from llconform.cases.cfg import ALL, Graph
from llconform.cases.findings import Origin
from llconform.cases.outcomes import Outcome
from llconform.engine.family_run import FamilyRun
from llconform.engine.oracle import Oracle
from llconform.engine.sources import CaseSource
from llconform.engine.tally import Tally, requirement_results
from llconform.reports.model import Conformance, verdict_of
from llconform.suites.catalogue import requirement_named
from llconform.triage.policy import Triage

DOMINATORS, FRONTIERS = map(requirement_named, ("cfg.dominators", "cfg.frontiers"))


def asked_jointly(trouble):
    class Joint(Reference):
        @answers(ALL)
        def everything(self, graph):
            raise trouble

        def frontiers(self, graph):
            raise Unsupported

    run = FamilyRun([DOMINATORS, FRONTIERS], InProcess(Joint()), Oracle(), Triage(), jointly=True)
    run.feed(CaseSource([Graph(((1,), ()))], Origin.GENERATED))
    result = run.result()
    results = requirement_results([DOMINATORS, FRONTIERS], result.tallies, result.findings, {}, {})
    return [each.outcome for each in results]


def test_a_refusal_of_one_operation_does_not_explain_a_crash_of_the_joint_one():
    assert asked_jointly(ValueError) == [Outcome.CRASH, Outcome.UNSUPPORTED]


def test_a_refusal_of_the_joint_operation_counts_against_no_requirement():
    assert asked_jointly(Unsupported) == [Outcome.PASS, Outcome.UNSUPPORTED]


def result_of(**counts):
    return requirement_results([DOMINATORS], {DOMINATORS.id: Tally(**counts)}, [], {}, {})[0]


@pytest.mark.parametrize("kind", ["declined", "inconclusive", "skipped", "blocked"])
def test_a_requirement_passes_only_if_nearly_all_its_cases_were_decided(kind):
    few, many = result_of(cases=90, **{kind: 10}), result_of(cases=89, **{kind: 11})
    assert (few.outcome, many.outcome) == (Outcome.PASS, Outcome.UNSUPPORTED)
    assert few.note.startswith("10 of 100 cases")
    assert result_of().outcome is Outcome.UNSUPPORTED


def test_answers_that_cannot_be_judged_leave_no_verdict_though_all_else_passes():
    passing = result_of(cases=100)
    assert (
        verdict_of([passing, result_of(cases=25, inconclusive=653)], [])
        is Conformance.COULD_NOT_TEST
    )
    assert verdict_of([passing, result_of(cases=25, declined=653)], []) is Conformance.CONFORMS
    assert verdict_of([passing, result_of(cases=3, inconclusive=1)], []) is Conformance.CONFORMS


@pytest.mark.parametrize(
    ("cases", "inconclusive", "in_campaign", "verdict"),
    [
        (67, 15, False, Conformance.COULD_NOT_TEST),
        (67, 15, True, Conformance.CONFORMS),
        (30, 52, True, Conformance.COULD_NOT_TEST),
        (67_000, 15_000, True, Conformance.COULD_NOT_TEST),
    ],
)
def test_a_few_unlucky_programs_do_not_withhold_a_campaigns_verdict(
    cases, inconclusive, in_campaign, verdict
):
    results = [result_of(cases=100), result_of(cases=cases, inconclusive=inconclusive)]
    assert verdict_of(results, [], in_campaign=in_campaign) is verdict
