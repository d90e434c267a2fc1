"""The written edge cases are the recorded ones, and a failure on one becomes a finding."""

import pytest

from llconform.adapters.in_process import InProcess
from llconform.adapters.reference import text, verify
from llconform.cases.outcomes import Outcome
from llconform.cases.text import Reprinted
from llconform.cases.verify import Verdict
from llconform.engine.oracle import GoldenOracle
from llconform.engine.runner import Runner
from llconform.settings import Settings
from llconform.strategies import edge_cases
from llconform.suites.catalogue import requirement_named

EDGE_CASES = {
    "text": edge_cases.sources,
    "verify": edge_cases.candidates,
    "exec": edge_cases.executions,
}


@pytest.mark.parametrize("suite", EDGE_CASES)
def test_the_golden_file_has_just_the_written_edge_cases(suite):
    recorded = GoldenOracle(requirement_named(f"{suite}.corners"), 22).golden_cases()
    written = [case for edge_case in EDGE_CASES[suite]() for case in edge_case()]
    assert {case.digest() for case in recorded} == {case.digest() for case in written}


class AcceptsRepeatedFlags(text.Reference):
    def reprint(self, source):
        return Reprinted("") if "nuw nuw" in source.text else super().reprint(source)


class RejectsSmallMatrices(verify.Reference):
    def module(self, candidate):
        return Verdict(False) if "<6 x i32>" in candidate.text else super().module(candidate)


@pytest.mark.parametrize(
    ("suite", "adapter", "at_fault"),
    [("text", AcceptsRepeatedFlags, "reprint.accepts"), ("verify", RejectsSmallMatrices, "valid")],
)
def test_a_fault_in_an_edge_case_is_found(suite, adapter, at_fault):
    run = Runner(
        InProcess(adapter()), Settings(implementation="py:faulty", suites=(suite,), seed=1)
    )
    findings = run.family([requirement_named(f"{suite}.corners")]).findings
    assert {finding.outcome for finding in findings} == {Outcome.WRONG}
    assert at_fault in {finding.signature.at_fault for finding in findings}
