"""The verdicts on what an implementation makes of a file."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Final

from msgspec.structs import replace as amended

from llconform.cases.exec.values import AnyInput, inputs_in_comments
from llconform.cases.outcomes import NoAnswer, Outcome
from llconform.cases.transforms.opt_flags import non_refining_pass
from llconform.cases.transforms.passes import misread_terminators, needs_gpu, refused_terminators
from llconform.cases.transforms.pipeline_syntax import bare_name, passes_of
from llconform.cases.transforms.run_lines import Invocation, invocations_in
from llconform.reference.ir import checking, execution
from llconform.reference.ir.model import AtomicRMW, CmpXchg, Function, Linkage, Module, Poison
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.verifier.stripping import strip_debug_info
from llconform.strategies.inputs import Judgement
from llconform.strategies.inputs.uses import globals_used_by, instructions_reached_by
from llconform.validation.blame import first_wrong_pass
from llconform.validation.functions import Judge
from llconform.validation.optimiser import Optimiser
from llconform.validation.pairing import definitions, target_after
from llconform.validation.request import Request
from llconform.validation.results import FunctionVerdict, Result, combined
from llconform.validation.sources import Source, Unreadable
from llconform.validation.unchanged import Listing

_WORD_BITS: Final = 32
_LONGEST_DETAIL: Final = 2000
_EXPORTED: Final = "judged with external linkage"
_UNMET: Final = "a precondition is not met:"


@dataclass(frozen=True)
class PassFailure:
    """A run that gave no module to judge."""

    verdict: FunctionVerdict
    message: str


@lru_cache(maxsize=2)
def _listed(source: Source) -> Listing:
    """Read once for all pipelines and their prefixes. Nobody may change the module."""
    return Listing(source.read(), source.version)


def _widens_an_atomic(pipeline: str, function: Function) -> bool:
    """The machine can access the whole word around a narrow atomic, though IR may not."""
    return "atomic-expand" in map(bare_name, passes_of(pipeline)) and any(
        0 < op.operands[1].type.primitive_bits < _WORD_BITS
        for op in instructions_reached_by(function)
        if isinstance(op, (AtomicRMW, CmpXchg))
    )


def _why_no_fault(pipeline: str, function: Function) -> str | None:
    """Why the pipeline need not keep this function's meaning, if that is so."""
    if culprit := non_refining_pass(pipeline):
        return f"{culprit} is not meant to keep a function's meaning"
    if _widens_an_atomic(pipeline, function):
        return "atomic-expand may widen a narrow atomic to the word around it"
    opcodes = {op.opcode for op in instructions_reached_by(function)}
    if misread := opcodes & misread_terminators(pipeline):
        return f"structurizecfg does not support {min(misread)}"
    return None


def judge_optimised(source: Source, optimiser: Optimiser, request: Request) -> list[Result]:
    module = _listed(source).module
    names = [each for each in definitions(_listed(source)) if request.wants(each)]
    if not names:
        return []
    invocations = (
        [Invocation(each) for each in request.pipelines]
        or invocations_in(source.text, optimiser.version)
        or [
            Invocation(pipeline)
            for pipeline in optimiser.default_pipelines
            if not needs_gpu(pipeline) or module.triple.startswith("amdgcn")
        ]
    )
    if not invocations:
        raise Unreadable(f"{source.name}: there is no RUN line and no default pass; give --passes")
    found: dict[str, list[Result]] = {name: [] for name in names}
    inputs = inputs_in_comments(source.text)
    memo: dict[Hashable, Judgement] = {}
    for invocation in invocations:
        targeted = source
        for key, value in (("triple", invocation.triple), ("datalayout", invocation.data_layout)):
            targeted = targeted.with_target(key, value) if value else targeted
        run = PipelineRun(optimiser, invocation, request.seed, inputs, request.jobs, memo)
        for result in run.results(targeted, names):
            found[str(result.function)].append(result)
        names = [name for name in names if not found[name][-1].verdict.is_failure]
        if not names:
            break
    return [combined(results) for results in found.values()]


@dataclass(frozen=True)
class PipelineRun:
    """One pipeline on one file."""

    optimiser: Optimiser
    invocation: Invocation
    seed: int
    given_inputs: Sequence[AnyInput]
    jobs: int = 1
    memo: dict[Hashable, Judgement] = field(default_factory=dict)

    @property
    def _pipeline(self) -> str:
        return self.invocation.pipeline

    def results(self, source: Source, names: Sequence[str]) -> list[Result]:
        judge = self.judge(source, self._pipeline)
        if isinstance(judge, Judge):
            results = judge.all_by_name(names, must_be_kept=True)
            undecided = {
                each.function for each in results if each.verdict is FunctionVerdict.INCONCLUSIVE
            }
            kept = self._when_kept(source, sorted(judge.left_to_callers & undecided))
            return [kept.get(x.function) or self._with_blame(source, judge, x) for x in results]
        if judge.verdict is FunctionVerdict.CRASH:
            return self._after_crash(source, names, judge)
        return [Result(source.name, name, judge.verdict, message=judge.message) for name in names]

    def _when_kept(self, source: Source, names: Sequence[str]) -> dict[str | None, Result]:
        """For functions that no caller's input reached: a run in which they have to stay whole."""
        if not (names and self.optimiser.is_llvm):
            return {}
        module = source.read()
        functions = {each.name: each for each in module.functions if each.name in names}
        for function in functions.values():
            function.linkage = Linkage.EXTERNAL
        exported = replace(source, text=print_module(module, source.version))
        judge = self.judge(exported, self._pipeline)
        if isinstance(judge, PassFailure):
            return {}
        results = judge.all_by_name(list(functions), must_be_kept=False)
        return {
            each.function: _noted(self._with_blame(exported, judge, each), _EXPORTED)
            for each in results
        }

    def _transformed(self, source: Source, pipeline: str) -> Module | PassFailure:
        answer = self.optimiser.run(source, replace(self.invocation, pipeline=pipeline))
        if isinstance(answer, NoAnswer):
            detail = answer.detail[:_LONGEST_DETAIL].strip()
            if answer.outcome in (Outcome.CRASH, Outcome.TIMEOUT):
                what = "crashes" if answer.outcome is Outcome.CRASH else "hangs"
                return PassFailure(FunctionVerdict.CRASH, f"the implementation {what}: {detail}")
            return PassFailure(
                FunctionVerdict.INCONCLUSIVE, f"no answer ({answer.outcome}): {detail}"
            )
        if answer.not_run:
            return PassFailure(
                FunctionVerdict.INCONCLUSIVE, f"{pipeline} cannot be run: {answer.not_run}"
            )
        checked = checking.check_text(answer.text, max(source.version, self.optimiser.version))
        if answer.invalid or checked.verdict is checking.Acceptance.INVALID:
            problem = answer.invalid[:_LONGEST_DETAIL].strip() or checked.message
            return PassFailure(FunctionVerdict.CRASH, f"the result is invalid: {problem}")
        if checked.module is None:
            return PassFailure(
                FunctionVerdict.INCONCLUSIVE, f"the result is unsupported: {checked.message}"
            )
        strip_debug_info(checked.module, source.version)
        return checked.module

    def judge(self, source: Source, pipeline: str) -> Judge | PassFailure:
        """Of what `pipeline`, this run's own or a part of it, makes of the source."""
        after = self._transformed(source, pipeline)
        if isinstance(after, PassFailure):
            return after
        before = _listed(source)
        if after.data_layout and after.data_layout != before.module.data_layout:
            # LLVM took the target's layout, or upgraded an old one, before it read the rest.
            try:
                before = _listed(source.with_target("datalayout", after.data_layout))
            except Unreadable as error:
                return PassFailure(
                    FunctionVerdict.INCONCLUSIVE, f"under its target's layout, {error}"
                )
        has_internals = any(each.linkage.is_local for each in before.module.global_values())
        is_intraprocedural = has_internals and self.optimiser.is_intraprocedural(self._pipeline)
        version = source.version
        listings = before, Listing(after, max(version, self.optimiser.version))
        return Judge(
            source.name,
            *listings,
            version,
            self.seed,
            self.given_inputs,
            may_be_interprocedural=not is_intraprocedural,
            keeps_internals=is_intraprocedural,
            jobs=self.jobs,
            memo=self.memo,
        )

    def _with_blame(self, source: Source, judge: Judge, result: Result) -> Result:
        if result.verdict is not FunctionVerdict.DIFFERS:
            return result
        if why := _why_no_fault(self._pipeline, definitions(judge.before)[str(result.function)]):
            message = f"it differs, but {why}"
            return Result(
                source.name, result.function, FunctionVerdict.INCONCLUSIVE, message=message
            )

        def differs_after(prefix: str) -> bool:
            partial = judge if prefix == self._pipeline else self.judge(source, prefix)
            if isinstance(partial, PassFailure):
                return False
            function = definitions(partial.before)[str(result.function)]
            target = target_after(function, partial.before, partial.after)
            if not isinstance(target, Function):
                return target.is_wrong
            return result.input is not None and (
                partial.pair(function, target).judge(result.input).verdict is execution.Verdict.NO
            )

        return amended(result, message=f"{result.message}\n{self._blame(source, differs_after)}")

    def _blame(self, source: Source, is_wrong: Callable[[str], bool]) -> str:
        pipeline = self.optimiser.expanded(source, self.invocation)
        words = [self._pipeline, *self.invocation.options]
        words += [f"-mtriple={self.invocation.triple}"] * bool(self.invocation.triple)
        lines = [f"pipeline: {' '.join(words)}"]
        passes = passes_of(pipeline)
        if first := first_wrong_pass(pipeline, is_wrong) if passes[1:] else passes[0]:
            lines.append(f"first wrong after: {first}")
        return "\n".join(lines)

    def _after_crash(
        self, source: Source, names: Sequence[str], crash: PassFailure
    ) -> list[Result]:
        """Halve the functions, to find those at fault and still judge the others."""
        if self._others_crash(source, names) and (part := _only(source, names)):
            return self.results(part, names)
        if len(names) == 1:
            return [self._crashed(source, names[0], crash)]
        results: list[Result] = []
        for half in (names[: len(names) // 2], names[len(names) // 2 :]):
            if (part := _only(source, half)) is not None:
                results += self.results(part, half)
        if len(results) == len(names) and any(map(_is_put_down_to_crash, results)):
            return results
        message = f"{crash.message}\npipeline: {self._pipeline}\nno one function causes it alone"
        return [Result(source.name, name, FunctionVerdict.CRASH, message=message) for name in names]

    def _others_crash(self, source: Source, names: Sequence[str]) -> bool:
        """Whether the functions that were not asked about, and that these do not use, do so."""
        functions = definitions(_listed(source))
        used = set(globals_used_by(*(functions[name] for name in names)))
        others = [name for name, function in functions.items() if function not in used]
        part = _only(source, others) if others else None
        return part is not None and self._crashes(part, self._pipeline)

    def _crashes(self, source: Source, pipeline: str) -> bool:
        found = self._transformed(source, pipeline)
        return isinstance(found, PassFailure) and found.verdict is FunctionVerdict.CRASH

    def _crashed(self, source: Source, name: str, crash: PassFailure) -> Result:
        function = definitions(_listed(source))[name]
        opcodes = {op.opcode for op in instructions_reached_by(function)}
        if refused := opcodes & refused_terminators(self._pipeline, self.optimiser.version):
            message = f"{_UNMET} {self._pipeline} does not support {min(refused)}"
            return Result(source.name, name, FunctionVerdict.INCONCLUSIVE, message=message)
        blame = self._blame(source, lambda prefix: self._crashes(source, prefix))
        message = f"{crash.message}\n{blame}"
        return Result(source.name, name, FunctionVerdict.CRASH, message=message)


def _noted(result: Result, note: str) -> Result:
    separator = "\n" if result.verdict.is_failure else "; "
    return amended(result, message=separator.join(filter(None, (result.message, note))))


def _is_put_down_to_crash(result: Result) -> bool:
    return result.verdict is FunctionVerdict.CRASH or result.message.startswith(_UNMET)


def _only(source: Source, names: Collection[str]) -> Source | None:
    """The module with just these functions and what they use, if that can be had."""
    module = source.read()
    functions = definitions(Listing(module, source.version))
    if not all(functions[name].name for name in names):
        return None  # They would get other numbers.
    kept = {used for name in names for used in globals_used_by(functions[name])}
    dropped = [each for each in module.global_values() if each not in kept]
    for each in dropped:
        each.replace_metadata_uses_with(Poison(each.type))
    module.remove(*dropped)
    part = replace(source, text=print_module(module, source.version))
    return part if checking.check_text(part.text, part.version).module else None
