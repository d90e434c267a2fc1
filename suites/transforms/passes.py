"""The requirements on each default pass, and on the pipelines that a user chooses.

Each joins three things that are chosen apart: a source of modules (a profile, or compile-only
modules), a subject (a pipeline) and an oracle (one of `checks`).
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import zip_longest
from typing import Any, Final, cast

from msgspec import structs

from llconform.cases.case import EVERY_LLVM, OLDEST_LLVM
from llconform.cases.declaration import Support
from llconform.cases.outcomes import Level
from llconform.cases.transforms import PIPELINE, RUN_PASS, Transformation, Transformed
from llconform.cases.transforms.passes import (
    LEVELS,
    STEADY_ROWS,
    Pass,
    as_run_by,
    needs_gpu,
    subject_of,
)
from llconform.reference.ir.execution import Verdict
from llconform.reference.ir.model import Function
from llconform.strategies.choices import Choices, RandomChoices
from llconform.strategies.inputs import Pair
from llconform.strategies.transforms.batches import BATCH_SIZE, chosen_batch, default_batch
from llconform.strategies.transforms.compile_only import generate_compile_only
from llconform.strategies.transforms.generator import Source, nth_module, pick_profile
from llconform.strategies.transforms.wide import WideSource, pick_row
from llconform.suites.requirement import Family, Profile, Requirement
from llconform.suites.transforms import checks
from llconform.suites.transforms.postconditions import OF_PASS

PassRequirement = Requirement[Transformation, Transformed]
_CASES: Final = 42
_FIXED_COMPILE_ONLY_CASES: Final = 80
_CASES_PER_PIPELINE: Final = 800
_FIXED_WIDE_CASES: Final = 8
_FIXED_BATCHES: Final = 8
#: A campaign spends most of its time where one module serves many passes.
_OWN_SHARE: Final = 0.15
_WIDE_WEIGHT: Final = 70
_CHOSEN_WIDE_WEIGHT: Final = 6
#: An implementation that declares it is taken to have `default<O2>` and the like too.
_OF_A_WHOLE_OPTIMISER: Final = "inline"


def _family(
    name: str,
    pipelines: Sequence[str],
    profile_for: Callable[[Choices, str], str],
    *,
    modules_serve_all: bool = False,
    **sizes: Any,
) -> Family[Transformation]:
    """The pipelines take turns: on one module with `modules_serve_all`, else each on a new one."""

    def source(choices: Choices, pipeline: str, support: Support) -> Source:
        profile = profile_for(choices, pipeline)
        return Source.of(profile, pipeline, support.llvm_version, support.features)

    def generate(choices: Choices, support: Support) -> Transformation:
        pipeline = choices.pick(pipelines)
        module = source(choices, pipeline, support).generate(choices)
        return module.with_pipeline(as_run_by(pipeline, support.llvm_version))

    def nth(support: Support, seed: int, index: int) -> Transformation:
        pipeline = pipelines[index % len(pipelines)]
        number = index // len(pipelines) if modules_serve_all else index
        choices = RandomChoices(f"{seed} {name} {number}")
        module = nth_module(source(choices, pipeline, support), seed, number)
        return module.with_pipeline(as_run_by(pipeline, support.llvm_version))

    # LLVM's result is one of many that are right, so there is nothing to record.
    return Family(name, generate, golden=0, nth=nth, **sizes)


def _requirement(
    family: Family[Transformation],
    row: Pass | None,
    name: str,
    statement: str,
    check: Callable[[Transformation, Transformed], None],
    concerns: Callable[[Transformation], bool] | None = None,
) -> PassRequirement:
    operation = RUN_PASS[row.name] if row and row in STEADY_ROWS else PIPELINE
    return Requirement(
        f"{family.name}.{name}",
        statement,
        Level.CORE,
        operation,
        family,
        check,
        concerns=concerns,
        llvm_versions=range(row.since, EVERY_LLVM.stop)
        if row and row.since > OLDEST_LLVM
        else EVERY_LLVM,
        needs_pass=row.name if row and operation is PIPELINE else "",
    )


def _of_any_pipeline(family: Family[Transformation], row: Pass | None) -> Iterator[PassRequirement]:
    what = f"`{row.spelling}`" if row else "The chosen pipeline"
    statement = f"{what} does not crash, and leaves a valid module."
    yield _requirement(family, row, "verifies", statement, checks.verifies)
    statement = f"{what} keeps the result, the memory and the external calls of every defined run."
    yield _requirement(
        family, row, "refines", statement, checks.refines_original, lambda case: bool(case.inputs)
    )


def _postconditions(family: Family[Transformation], statement: str) -> PassRequirement:
    def concerns(case: Transformation) -> bool:
        return bool(checks.postconditions_of(case))

    return _requirement(
        family, None, "promises", statement, checks.meets_its_postconditions, concerns
    )


def _wide_case(choices: Choices, support: Support, row: Pass, pipeline: str) -> Transformation:
    module = WideSource.of(row, pipeline, support.llvm_version, support.features).generate(choices)
    return module.with_pipeline(as_run_by(pipeline, support.llvm_version))


def _fixed_cases(support: Support, pipeline: str) -> Iterator[Transformation]:
    """The same on every seed, and whether the pipeline is a default one or a user's."""
    for number in range(_FIXED_WIDE_CASES):
        choices = RandomChoices(f"fixed {pipeline} {number}")
        yield _decidable(_wide_case(choices, support, pick_row(choices, pipeline), pipeline))


def _is_answered_steadily(case: Transformation) -> bool:
    """Up to LLVM 14, rotating a loop may free a `callbr` that MemorySSA still holds.

    Whether that crashes depends on the heap, so it cannot be listed. Campaigns still meet it.
    """
    rotates = "<O" in case.pipeline or "loop-rotate" in case.pipeline
    return not (case.llvm_version <= 14 and rotates and "callbr" in case.features())


def _decidable(case: Transformation) -> Transformation:
    """With the inputs on which the original is defined, and certain to refine itself.

    Among so few cases, one that no result could pass would leave its requirement untested.
    """
    if not case.inputs:
        return case
    # Against a copy: what is not known exactly does refine itself, but no other run.
    original, copy = (
        cast(Function, it.get(case.entry)) for it in (case.shared_module, case.module())
    )
    found = map(Pair(original, copy, case.llvm_version).judge, case.inputs)
    kept = [at for at, it in enumerate(found) if it.verdict is Verdict.YES and not it.is_vacuous]
    decidable = structs.replace(case, inputs=tuple(case.inputs[at] for at in kept))
    return decidable.remember(case.shared_module, [case.behaviours[at] for at in kept])


def _wide_family_of(row: Pass) -> Family[Transformation]:
    def generate(choices: Choices, support: Support) -> Transformation:
        return _wide_case(choices, support, row, choices.pick(row.pipelines))

    def fixed(support: Support, profile: Profile) -> Iterator[Transformation]:
        return _fixed_cases(support, row.pipelines[-1])

    weight = _OWN_SHARE * row.weight
    return Family(row.family, generate, golden=0, drawn=0, bulk=0, exhaustive=fixed, weight=weight)


def requirements_of_row(row: Pass) -> Iterator[PassRequirement]:
    if row in STEADY_ROWS:
        family = _family(
            row.family,
            row.pipelines,
            lambda choices, pipeline: row.profile,
            drawn=3,
            bulk=round(_CASES * row.weight),
            weight=row.weight,
        )
    else:
        family = _wide_family_of(row)
    yield from _of_any_pipeline(family, row)
    for each in OF_PASS[row.name]:
        statement = f"After `{row.spelling}`, {each.statement}."
        yield _requirement(family, row, each.name, statement, partial(checks.meets, [each]))


def _wide_requirements(pipelines: tuple[str, ...]) -> Iterator[PassRequirement]:
    """For the pipelines, or if there are none for all the default passes and their combinations."""

    def batch(choices: Choices, support: Support) -> list[Transformation]:
        if pipelines:
            return chosen_batch(choices, pipelines, support.llvm_version, support.features)
        return default_batch(choices, support.passes, support.llvm_version, support.features)

    @lru_cache(maxsize=1)
    def nth_batch(support: Support, seed: int, number: int) -> list[Transformation]:
        return batch(RandomChoices(f"{seed} wide {number}"), support)

    def nth(support: Support, seed: int, index: int) -> Transformation:
        number, position = divmod(index, len(pipelines) or BATCH_SIZE)
        return nth_batch(support, seed, number)[position]

    def fixed(support: Support, profile: Profile) -> Iterator[Transformation]:
        return filter(_is_answered_steadily, every_fixed(support))

    def every_fixed(support: Support) -> Iterator[Transformation]:
        steady = (row.pipelines[-1] for row in STEADY_ROWS if row.name in support.passes)
        for pipeline in pipelines or (*steady, *LEVELS):
            yield from _fixed_cases(support, pipeline)
        for number in range(0 if pipelines else _FIXED_BATCHES):
            yield from batch(RandomChoices(f"fixed batch {number}"), support)

    family = Family(
        "transforms.wide",
        lambda choices, support: choices.pick(batch(choices, support)),
        golden=0,
        drawn=0,
        bulk=0,
        exhaustive=fixed,
        weight=_CHOSEN_WIDE_WEIGHT if pipelines else _WIDE_WEIGHT,
        nth=nth,
    )
    what = "On wide cases, passes alone, in short sequences and in the pipelines of `-O1` to `-Oz`"
    requirements = [*_of_any_pipeline(family, None)]
    if _may_have_postconditions(pipelines):
        requirements.append(
            _postconditions(family, "On wide cases, passes meet their postconditions.")
        )
    statements = (f"{what} do not crash, and leave valid modules.", f"{what} keep the meaning.")
    for each, statement in zip_longest(requirements, statements):
        needs_pass = "" if pipelines else _OF_A_WHOLE_OPTIMISER
        yield replace(each, statement=statement or each.statement, needs_pass=needs_pass)


def _may_have_postconditions(pipelines: tuple[str, ...]) -> bool:
    return not pipelines or any(OF_PASS.get(subject_of(each)) for each in pipelines)


def _compile_only(choices: Choices, support: Support) -> Transformation:
    rows = (each for each in STEADY_ROWS if not (each.wants_branches or needs_gpu(each.spelling)))
    pipeline = choices.pick([each for row in rows for each in row.pipelines])
    module = generate_compile_only(choices, support.llvm_version)
    return module.with_pipeline(as_run_by(pipeline, support.llvm_version))


def _fixed_compile_only(support: Support, profile: Profile) -> Iterator[Transformation]:
    """The same on every seed. Fresh ones meet a long tail of crashes, which campaigns are for."""
    numbers = range(_FIXED_COMPILE_ONLY_CASES)
    return (_compile_only(RandomChoices(f"oddity {number}"), support) for number in numbers)


def compile_only_requirements() -> Iterator[PassRequirement]:
    name = "transforms.oddities"
    family = Family(name, _compile_only, golden=0, drawn=2, bulk=0, exhaustive=_fixed_compile_only)
    where = "On modules with funclets, scalable vectors and other rare things, the default passes"
    statement = f"{where} do not crash, and leave valid modules."
    yield _requirement(family, None, "verifies", statement, checks.verifies)
    yield _postconditions(family, f"{where} meet their postconditions.")
    yield from _wide_requirements(())


@cache
def chosen_requirements(pipelines: tuple[str, ...]) -> list[PassRequirement]:
    bulk = _CASES_PER_PIPELINE * len(pipelines)
    family = _family(
        "transforms.pipeline", pipelines, pick_profile, modules_serve_all=True, drawn=10, bulk=bulk
    )
    requirements = list(_of_any_pipeline(family, None))
    if _may_have_postconditions(pipelines):
        statement = "A chosen pipeline that is one default pass meets that pass's postconditions."
        requirements.append(_postconditions(family, statement))
    return [*requirements, *_wide_requirements(pipelines)]
