"""The `gep` suite against real LLVM, beyond what a default run asks."""

from llconform.adapters.launch import launch
from llconform.cases.findings import Origin
from llconform.cases.gep import READ_LAYOUT
from llconform.cases.gep.layouts import LayoutCase
from llconform.cases.outcomes import Outcome
from llconform.cases.type_features import LAYOUT_FEATURES
from llconform.engine.oracle import reference_answer
from llconform.engine.runner import Runner
from llconform.settings import Settings
from llconform.strategies.choices import RandomChoices
from llconform.strategies.gep.layout_strings import near_layout
from llconform.suites.gep import suite
from llconform.triage.ledger import merged

PIECES = [*"eEpifvanmSFAGPsu:::--()x ", "ni", "0", "1", "8", "16", "32", "64", "128", "65536"]


def layout_strings(version, count):
    """Near misses, and strings that no generator of the suite would write."""
    choices = RandomChoices(version)
    for _ in range(count):
        yield near_layout(choices, LAYOUT_FEATURES, version)
        yield "".join(choices.pick(PIECES) for _ in choices.repeat(1, 7))


def test_layout_strings_get_llvms_verdict(llvm):
    texts = dict.fromkeys(layout_strings(llvm.version, 5000))
    cases = [LayoutCase(llvm_version=llvm.version, data_layout=text) for text in texts]
    with launch(llvm.spec, ["gep"]) as implementation:
        answers = list(implementation.ask(READ_LAYOUT, cases))
    differences = [
        case.data_layout
        for case, answer in zip(cases, answers, strict=True)
        if answer != reference_answer(READ_LAYOUT, case)
    ]
    assert differences == []
    assert 0.1 < sum(answer.valid for answer in answers) / len(answers) < 0.9


def test_the_over_aligned_vector_bug_is_met_unaided(llvm):
    requirement = suite.requirements["gep.offset.over-aligned-lanes"]
    with launch(llvm.spec, ["gep"]) as implementation:
        run = Runner(implementation, Settings(implementation=llvm.spec, suites=("gep",), seed=1))
        findings = merged(run.family([requirement]).findings)
    found = [(finding.outcome, finding.origin) for finding in findings]
    assert found == [(Outcome.KNOWN, Origin.GENERATED)] * (llvm.version < 18)
