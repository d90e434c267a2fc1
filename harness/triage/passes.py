"""Cutting a pipeline down to the pass that goes wrong."""

from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Final

from msgspec.structs import replace

from llconform.cases.errors import CannotTest
from llconform.cases.outcomes import Outcome
from llconform.cases.shrinking import deletions
from llconform.cases.transforms import EXPAND, PIPELINE, Expanded, Transformation, Transformed
from llconform.cases.transforms.passes import PASSES, as_run_by
from llconform.cases.transforms.pipeline_syntax import bare_name, keeping, passes_of
from llconform.engine.judge import Failure
from llconform.engine.oracle import Oracle
from llconform.engine.probe import Probe, as_judged
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.model import Function
from llconform.reference.ir.printer import print_module
from llconform.suites.catalogue import requirement_named

#: Most passes of LLVM call on its simplifications, so its bugs show in all of them.
_SHARED: Final = "instsimplify"
#: Passes that run the code of a default one, in another order or in part.
_VARIANTS: Final = {
    **dict.fromkeys(
        ("attributor-cgscc", "attributor-light", "attributor-light-cgscc"), "attributor"
    ),
    "lnicm": "licm",
}
#: By the aspect at fault. A crash or a hang has none.
_REQUIREMENTS: Final = {"meaning": "refines", "validity": "verifies", "": "verifies"}
_Run = Callable[[Transformation], object]


def with_result(case: Transformation, answer: object) -> Transformation | None:
    """The case with the answer for its module, unless that is invalid or has lost the entry."""
    if not isinstance(answer, Transformed) or answer.not_run or answer.invalid:
        return None
    if (module := check_text(answer.text, case.llvm_version).module) is None:
        return None
    if case.entry:
        old, new = case.shared_module.get(case.entry), module.get(case.entry)
        if not (isinstance(old, Function) and isinstance(new, Function)) or new.is_declaration:
            return None
        if str(old.value_type) != str(new.value_type):
            return None
    return replace(case, text=print_module(module, case.llvm_version)).holding(module)


def shorter_pipelines(case: Transformation, run: _Run) -> Iterator[Transformation]:
    """With fewer passes. Those that only prepare the module are run, and leave their result."""
    passes = passes_of(case.pipeline)
    for kept in filter(None, deletions(range(len(passes)))):
        yield case.with_pipeline(keeping(case.pipeline, kept))
    if (without_adaptors := ",".join(passes)) != case.pipeline:
        yield case.with_pipeline(without_adaptors)
    for start in reversed(range(1, len(passes))):
        first = case.with_pipeline(keeping(case.pipeline, range(start)))
        if later := with_result(case, run(first)):
            yield later.with_pipeline(keeping(case.pipeline, range(start, len(passes))))


def _aspect(failure: Failure) -> str:
    return failure.mismatch.at_fault.rpartition(".")[2] * (failure.outcome is Outcome.WRONG)


def _case(failure: Failure) -> Transformation:
    assert isinstance(failure.case, Transformation)
    return failure.case


def _is_single(case: Transformation) -> bool:
    return case.subject() in PASSES or len(passes_of(case.pipeline)) == 1


class _Search:
    def __init__(self, failure: Failure, probe: Probe) -> None:
        self.best = failure
        self._probe = probe
        self._wanted = failure.outcome, _aspect(failure), failure.site

    def adopt_first(self, candidates: Iterable[Transformation]) -> bool:
        for candidate in candidates:
            with suppress(CannotTest):  # A part of a pipeline may not parse.
                found = self._probe.retry(candidate)
                if isinstance(found, Failure) and self._wanted == (
                    (found.outcome, _aspect(found), found.site)
                ):
                    self.best = found
                    return True
        return False


def _plainer(
    case: Transformation, declared: Container[str], is_cut: bool
) -> Iterator[Transformation]:
    """A user's own pass is never put down to one of LLVM's that was not run."""
    if row := PASSES.get(case.subject()):
        shared = [_SHARED] * (_SHARED in declared)
        pipelines = shared + [as_run_by(row.pipelines[0], case.llvm_version)] * is_cut
    elif (plain := _VARIANTS.get(bare_name(case.subject()), "")) in declared:
        pipelines = PASSES[plain].pipelines[:1]
    else:
        pipelines = [",".join(passes_of(case.pipeline))] * is_cut
    return (case.with_pipeline(each) for each in pipelines if each != case.pipeline)


def _left_invalid(case: Transformation, probe: Probe) -> Failure | None:
    """A pass may crash or hang on an invalid module, which is the fault of the one that made it."""
    for end in range(1, len(passes_of(case.pipeline))):
        with suppress(CannotTest):
            found = probe.retry(case.with_pipeline(keeping(case.pipeline, range(end))))
            if isinstance(found, Failure) and _aspect(found) == "validity":
                return found
    return None


def with_fewest_passes(failure: Failure, probe: Probe) -> tuple[Failure, Probe]:
    implementation, case = probe.implementation, _case(failure)
    declaration = implementation.declaration
    if PIPELINE.name not in declaration.operations or _aspect(failure) not in _REQUIREMENTS:
        return failure, probe
    id = f"transforms.pipeline.{_REQUIREMENTS[_aspect(failure)]}"
    wide = Probe(implementation, as_judged(requirement_named(id), implementation), Oracle())
    search, run = _Search(failure, wide), partial(implementation.ask_one, PIPELINE)
    if "<O" in case.pipeline and EXPAND.name in declaration.operations:
        answer = implementation.ask_one(EXPAND, case)
        if isinstance(answer, Expanded):
            search.adopt_first([case.with_pipeline(answer.pipeline)])
    while not _is_single(case := _case(search.best)) and (
        search.adopt_first(shorter_pipelines(case, run))
    ):
        pass
    if failure.outcome is not Outcome.WRONG and (earlier := _left_invalid(case, wide)):
        return with_fewest_passes(earlier, wide)
    while search.adopt_first(_plainer(case, declaration.passes, search.best is not failure)):
        case = _case(search.best)
    return (failure, probe) if search.best is failure else (search.best, wide)
