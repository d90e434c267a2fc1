"""Faults wrapped around real LLVM-C functions, which reach the driver through CXXFLAGS."""

from contextlib import closing
from itertools import chain
from pathlib import Path

from llconform.adapters.launch import launch
from llconform.cases.outcomes import Outcome
from llconform.corpus.known import deviations
from llconform.engine.judge import Failure
from llconform.engine.oracle import Oracle
from llconform.engine.probe import Probe
from llconform.engine.sources import nth_case
from llconform.suites.blocks import suite
from llconform.suites.requirement import Profile

HEADER = Path(__file__).with_name("wrapped.h")
#: Each fault, and a requirement that it breaks.
FAULTS = {
    "wild-pointer-after-the-ninth": "append-basic-block-in-context",
    "writes-past-the-end": "get-basic-blocks",
    "null-for-a-long-name": "append-basic-block-in-context",
    "remove-frees": "remove-basic-block-from-parent",
    "move-across-does-nothing": "move-before-across",
    "move-across-loses-the-name": "move-before-across",
    "move-before-the-tenth-goes-after": "move-basic-block-before",
}


def started(llvm):
    return closing(launch(llvm.spec, ("blocks",)))


def first_failure(implementation, name):
    """Among the cases of a default run, and not shrunk, which would take most of the time."""
    probe = Probe(implementation, suite.requirements[f"blocks.{name}"], Oracle())
    family = probe.requirement.family
    generated = (nth_case(family, probe.support, 1, n) for n in range(family.bulk))
    verdicts = map(probe.verdict, chain(family.exhaustive(probe.support, Profile.QUICK), generated))
    return next((verdict for verdict in verdicts if isinstance(verdict, Failure)), None)


def test_a_wrapped_fault_is_a_wrong_answer(newest_llvm, monkeypatch):
    monkeypatch.setenv("CXXFLAGS", f"-O0 -include {HEADER}")
    with started(newest_llvm) as implementation:
        assert first_failure(implementation, "move-before-across") is None
        for fault, requirement in FAULTS.items():
            monkeypatch.setenv("FAULT", fault)
            implementation.close()  # The next case starts it again.
            failure = first_failure(implementation, requirement)
            assert failure, fault
            assert (failure.outcome, failure.mismatch.at_fault) == (Outcome.WRONG, "results"), fault


def test_the_deviation_is_confined_to_its_versions(llvm):
    with started(llvm) as implementation:
        failure = first_failure(implementation, "move-before-adopts")
    listed = [each.at_fault for each in deviations("blocks", llvm.version)]
    assert listed == ([failure.mismatch.at_fault] if failure else [])
