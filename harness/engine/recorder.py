"""Records real LLVM's answers in golden files, and checks the files against it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw

from llconform.adapters.llvm.build import driver_digest
from llconform.cases.case import Case
from llconform.cases.declaration import Support
from llconform.cases.findings import Origin
from llconform.cases.outcomes import NoAnswer
from llconform.cases.stored import reading
from llconform.cases.vocabularies import operation_named
from llconform.corpus.golden_files import GoldenFile, Recorded, Recording
from llconform.engine.judge import Failure, judge
from llconform.engine.oracle import Oracle
from llconform.engine.probe import Probe
from llconform.engine.runner import Runner
from llconform.engine.sources import nth_case
from llconform.suites.requirement import Requirement


@dataclass
class Totals:
    answers: int = 0
    problems: list[str] = field(default_factory=list)


def record_family(
    run: Runner, requirements: Sequence[Requirement[Any, Any]], folder: Path, tally: Totals
) -> None:
    """Replace what the family's file holds for this version of LLVM."""
    suite, declaration = requirements[0].suite, run.implementation.declaration
    golden = GoldenFile.of(requirements[0].family.name, folder)
    applicable = [each for each in requirements if not run.why_untested(each)]
    if not applicable:
        return
    run.confirm_known(suite)
    answers = list(_answers(run, applicable, tally))
    tally.answers += len(answers)
    seed = run.settings.seed
    recording = Recording(declaration.llvm_version, declaration.version, driver_digest(suite), seed)
    golden.replace_version(recording, answers)
    golden.save()


def _answers(
    run: Runner, requirements: Sequence[Requirement[Any, Any]], tally: Totals
) -> Iterator[tuple[Raw, Recorded]]:
    family, implementation = requirements[0].family, run.implementation
    support = Support(requirements[0].suite, implementation.declaration)
    generated = [nth_case(family, support, run.settings.seed, n) for n in range(family.golden)]
    chosen = [*(family.examples(support) if family.examples else ()), *generated]
    cases = list({case.digest(): case for case in chosen if support.covers(case)}.values())
    for operation in dict.fromkeys(each.operation for each in requirements):
        probes = [
            Probe(implementation, r, Oracle()) for r in requirements if r.operation is operation
        ]
        for case, reply in zip(cases, implementation.ask(operation, cases), strict=True):
            deviates = _deviates(run, probes, case, reply, tally)
            if not isinstance(reply, NoAnswer):
                answer = Raw(msgspec.json.encode(reply))
                recorded = Recorded(operation.name, [support.llvm_version], answer, deviates)
                yield Raw(msgspec.json.encode(case)), recorded


def _deviates(
    run: Runner, probes: Sequence[Probe], case: Case, reply: object, tally: Totals
) -> bool:
    """Whether the reply is wrong, and listed deviations account for all that is wrong with it.

    Any other difference is recorded as it is, so that the reference fails until it is explained.
    """
    known = []
    for probe in probes:
        operation = probe.requirement.operation
        verdict = judge(probe.requirement, case, reply, partial(Oracle().expected, operation, case))
        if isinstance(verdict, Failure):
            finding = run.triage.admit(verdict, Origin.GENERATED, probe, is_random=False)
            known.append(finding is not None and finding.is_known)
            if finding and not finding.is_known:
                tally.problems.append(f"{finding.requirement}: unexplained {finding.signature}")
    return bool(known) and all(known)


def verify_family(run: Runner, family: str, folder: Path, tally: Totals) -> None:
    """Ask again every case that this version of LLVM is recorded to have answered."""
    golden, version = GoldenFile.of(family, folder), run.implementation.declaration.llvm_version
    for line, entry in enumerate(golden.entries, 2):
        for recorded in entry.answers:
            if version not in recorded.llvm:
                continue
            with reading(f"{golden.path}:{line}"):
                operation = operation_named(recorded.op)
                case = msgspec.json.decode(entry.case, type=operation.case_type)
                answer = msgspec.json.decode(recorded.answer, type=operation.answer_type)
            reply = run.implementation.ask_one(operation, case)
            if isinstance(reply, NoAnswer) and reply.detail.startswith("the host lacks"):
                continue  # It was recorded on another processor.
            tally.answers += 1
            if reply != answer:
                tally.problems.append(
                    f"{golden.path}:{line}: {recorded.op} is answered differently"
                )
