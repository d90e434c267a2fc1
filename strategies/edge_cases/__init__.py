"""Edge cases, which chance misses: modules at the edges of what LLVM reads, accepts and runs.

Each suite has a file of `templates`. They hold no verdicts: those are LLVM's, in the golden files.
A filling is limited to some versions only where the others crash, or do what the reference does not
copy, such as folding an expression.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from importlib.resources import files
from itertools import groupby, zip_longest
from typing import Final, TypeVar

from msgspec.structs import replace

from llconform.cases.declaration import Support
from llconform.cases.exec import Execution
from llconform.cases.ir_text import IRText
from llconform.cases.text import Source
from llconform.cases.verify import Candidate
from llconform.cases.verify.diagnosis import diagnose
from llconform.cases.verify.fixtures.templates import filled_templates
from llconform.cases.verify.fragments import module_text
from llconform.reference.ir.model.types import EITHER_POINTER_VERSION, LAST_TYPED_POINTER_VERSION
from llconform.reference.ir.model.versions import RELEASES, Versions
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.verifier import admit
from llconform.strategies.choices import Choices
from llconform.strategies.edge_cases.programs import masked_program
from llconform.strategies.edge_cases.tables import table_texts

TextT = TypeVar("TextT", bound=IRText)
#: Makes the cases of one edge case, which between them serve each of its versions once.
EdgeCase = Callable[[], list[TextT]]
_LAST_WITH_TYPED_POINTERS: Final = (LAST_TYPED_POINTER_VERSION, EITHER_POINTER_VERSION)


def _written(suite: str) -> Iterator[tuple[str, Versions]]:
    templates = files(__name__).joinpath(f"{suite}.txt").read_text()
    return ((each.text, each.versions) for each in filled_templates(templates))


def _shared(
    make: Callable[[str, int], TextT],
    outcome: Callable[[TextT], tuple[object, str]],
    text: str,
    versions: Versions,
) -> list[TextT]:
    """Neighbouring versions with the same outcome share a case, which is read as the first of them.

    Where the outcome changes, the last version before the change has a case of its own, so that
    the bound is tested from both sides. An outcome is a verdict, and a text that may have pointers.
    """
    cases = [make(text, each) for each in RELEASES if each in versions]
    runs = [(found, [*run]) for found, run in groupby(cases, outcome)]
    shared = []
    for ((verdict, _), run), following in zip_longest(runs, runs[1:]):
        is_pointer_change = run[-1].llvm_version in _LAST_WITH_TYPED_POINTERS
        is_bound = following and (following[0][0] != verdict or not is_pointer_change)
        shared += [_joined(run[:-1]), run[-1]] if is_bound and run[1:] else [_joined(run)]
    return shared


def _joined(run: list[TextT]) -> TextT:
    return replace(run[0], last_llvm_version=run[-1].llvm_version) if run[1:] else run[0]


def _source(text: str, version: int) -> Source:
    return Source(text=text, llvm_version=version)


def _reading(source: Source) -> tuple[object, str]:
    verdict = diagnose(source.text, source.llvm_version).verdict
    if not verdict.valid:
        return False, ""
    admit(module := source.module(), source.llvm_version)
    return True, print_module(module, source.llvm_version)


def _candidate(fragment: str, version: int) -> Candidate:
    return Candidate(text=module_text(fragment, version), llvm_version=version)


def _verdict(candidate: Candidate) -> tuple[object, str]:
    verdict = candidate.diagnosis.verdict
    return (verdict.valid, verdict.broken_debug_info), candidate.text


def _running(execution: Execution) -> tuple[object, str]:
    return execution.inputs, execution.text


@cache
def sources() -> list[EdgeCase[Source]]:
    texts = (*_written("text"), *table_texts())
    return [cache(partial(_shared, _source, _reading, *each)) for each in texts]


@cache
def candidates() -> list[EdgeCase[Candidate]]:
    return [cache(partial(_shared, _candidate, _verdict, *each)) for each in _written("verify")]


@cache
def executions(file: str = "exec") -> list[EdgeCase[Execution]]:
    return [cache(partial(_shared, masked_program, _running, *each)) for each in _written(file)]


def every_one(
    edge_cases: Callable[[], Sequence[EdgeCase[TextT]]], support: Support
) -> Iterator[TextT]:
    return (case for edge_case in edge_cases() for case in edge_case() if support.covers(case))


def any_one(
    edge_cases: Callable[[], Sequence[EdgeCase[TextT]]], choices: Choices, support: Support
) -> TextT:
    """It is for a version that is followed, if the edge case has one."""
    cases = choices.pick(edge_cases())()
    return choices.pick([case for case in cases if support.covers(case)] or cases)
