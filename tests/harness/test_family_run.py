import pytest

from llconform.adapters.adapter import Unsupported, answers
from llconform.adapters.in_process import InProcess
from llconform.adapters.reference.cfg import Reference
from llconform.cases.cfg import ALL, Graph
from llconform.cases.findings import Origin
from llconform.cases.outcomes import Outcome
from llconform.engine.family_run import FamilyRun
from llconform.engine.oracle import Oracle
from llconform.engine.tally import Tally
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
    run.feed([Graph(((1,), ()))], Origin.GENERATED)
    return [each.outcome for each in run.result().requirements]


def test_a_refusal_of_one_operation_does_not_explain_a_crash_of_the_joint_one():
    assert asked_jointly(ValueError) == [Outcome.CRASH, Outcome.UNSUPPORTED]


def test_a_refusal_of_the_joint_operation_counts_against_no_requirement():
    assert asked_jointly(Unsupported) == [Outcome.PASS, Outcome.UNSUPPORTED]


@pytest.mark.parametrize(
    ("counts", "note"),
    [
        ({}, "no case within its features and limits bears on this"),
        ({"inconclusive": 5}, "every case was inconclusive"),
        ({"passed_over": 5}, "5 cases were passed over after crashes or timeouts"),
    ],
)
def test_a_requirement_without_a_judged_case_is_untested_and_says_why(counts, note):
    result = Tally(DOMINATORS, None, **counts).result()
    assert (result.outcome, result.note) == (Outcome.UNSUPPORTED, note)
