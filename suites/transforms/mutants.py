"""The requirements on mutants and small patterns, of which one case bundles many.

A bundle comes with no inputs. The functions that the pipeline changed are read, and for each an
input is sought on which it differs. A case with an input, as a finding has, is judged as any other.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from typing import Final, NamedTuple, cast

from msgspec.structs import replace

from llconform.cases.declaration import Support
from llconform.cases.outcomes import Level
from llconform.cases.transforms import PIPELINE, Transformation, Transformed
from llconform.cases.transforms.opt_flags import non_refining_pass
from llconform.cases.transforms.passes import ROWS
from llconform.reference.ir.checking import Acceptance, Checked, check_text
from llconform.reference.ir.execution import Verdict
from llconform.reference.ir.model import Function
from llconform.reference.ir.printer import print_module
from llconform.strategies.choices import RandomChoices
from llconform.strategies.inputs import Pair, compare_briefly
from llconform.strategies.mutation import transformations
from llconform.strategies.mutation.entities import Entities, plain_name
from llconform.strategies.mutation.patterns import PATTERNS
from llconform.suites.requirement import Family, Inconclusive, Profile, Requirement, Vacuous
from llconform.suites.transforms import checks

#: The cases that are the same on every seed: for each pattern's main passes, so many functions.
_FIXED_PASSES: Final = 2
_FIXED_FUNCTIONS: Final = 24
_LAYOUT: Final = re.compile(r'^target datalayout = "(.*)"', re.MULTILINE)


class _Changes(NamedTuple):
    #: The functions that are not as they were, with all that they use.
    names: list[str]
    #: A module that has those of the result.
    result: Checked


def _changes(case: Transformation, answer: Transformed) -> _Changes:
    if case.entry:
        result = case.result(answer)
        return _Changes([case.entry] * (result.module is not case.shared_module), result)
    if case.memo.get("changes", (None,))[0] != answer.text:
        before, after = Entities(case.text), Entities(answer.text)
        names = transformations.entries_of(before)
        text = answer.text
        if all(each in after.texts for each in names):
            names = [each for each in names if before.fingerprint(each) != after.fingerprint(each)]
            text = after.only(names)
        changes = _Changes(list(map(plain_name, names)), check_text(text, case.result_version))
        case.memo["changes"] = answer.text, changes
    return cast(_Changes, case.memo["changes"][1])


def _skip_if_not_run(case: Transformation, answer: Transformed, *, is_chosen: bool) -> None:
    """A file may name a pipeline in a way that this release does not take."""
    if answer.not_run:
        if is_chosen:
            checks.verifies(case, answer)
        raise Vacuous


def _verifies(case: Transformation, answer: Transformed, *, is_chosen: bool) -> None:
    _skip_if_not_run(case, answer, is_chosen=is_chosen)
    if answer.invalid or _changes(case, answer).result.verdict is not Acceptance.VALID:
        checks.verifies(case, answer)


def _under_layout_of(answer: Transformed, case: Transformation) -> Transformation:
    """LLVM takes the target's layout, or upgrades an old one, before it reads the rest."""
    found = _LAYOUT.search(answer.text)
    if not found or found[1] == case.shared_module.data_layout:
        return case
    module = case.module()
    module.data_layout = found[1]
    return replace(case, text=print_module(module, case.llvm_version)).holding(module)


def _may_change_meaning(case: Transformation) -> bool:
    is_lax = bool(non_refining_pass(case.pipeline)) or "atomic-expand" in case.pipeline
    return is_lax or case.may_reorder_floats()


def _refines(case: Transformation, answer: Transformed, *, is_chosen: bool) -> None:
    """To pass, nothing has changed, or some function that has is defined on some input."""
    _skip_if_not_run(case, answer, is_chosen=is_chosen)
    if _may_change_meaning(case):
        raise Vacuous
    if case.inputs:
        checks.refines_original(_under_layout_of(answer, case), answer)
        return
    names, checked = _changes(case, answer)
    if checked.module is None or answer.invalid:
        raise Inconclusive
    case, has_evidence = _under_layout_of(answer, case) if names else case, not names
    for name in names:
        source, target = cast(Function, case.shared_module.get(name)), checked.module.get(name)
        if not _can_replace(target, source):
            checks.refines_original(replace(case, entry=name), answer)
        pair = Pair(source, cast(Function, target), case.llvm_version)
        found = compare_briefly(pair)
        if found.input is not None:
            raise checks.miscompilation(case, answer, name, found.input, pair.judge(found.input))
        has_evidence |= found.verdict is Verdict.YES
    if not has_evidence:
        raise Inconclusive


def _can_replace(target: object, source: Function) -> bool:
    is_defined = isinstance(target, Function) and not target.is_declaration
    return is_defined and str(cast(Function, target).value_type) == str(source.value_type)


def _fixed(pipelines: tuple[str, ...], support: Support, _: Profile) -> Iterator[Transformation]:
    """The same on every seed. Fresh ones meet a long tail of bugs, which campaigns are for."""
    rows = transformations.default_rows(support).options
    for name, pattern in PATTERNS.items():
        names = [each for each, _ in Counter(pattern.passes.split()).most_common(_FIXED_PASSES)]
        apt = [each for each in rows if each.name in names] or rows[:1]
        for pipeline in pipelines or [each.pipelines[0] for each in apt]:
            choices = RandomChoices(f"{name} {pipeline}")
            yield transformations.bundle_of_patterns(
                choices, support, pattern, pipeline, _FIXED_FUNCTIONS
            )


def _lacks_passes(support: Support) -> str:
    return "" if transformations.default_rows(support).options else "it declares no default pass"


@cache
def mutant_requirements(
    pipelines: tuple[str, ...] | None = None,
) -> list[Requirement[Transformation, Transformed]]:
    """With `pipelines`, those on a user's choice."""
    is_chosen, chosen = pipelines is not None, pipelines or ()
    family: Family[Transformation] = Family(
        "transforms.pipeline.mutants" if is_chosen else "transforms.mutants",
        partial(transformations.generated_bundle, pipelines=chosen),
        golden=0,
        drawn=0,
        bulk=0,
        exhaustive=partial(_fixed, chosen),
        # As much time as all the other families together, since it finds the most.
        weight=4 if is_chosen else sum(each.weight for each in ROWS),
        mutate=partial(transformations.bundle_of_mutants, pipelines=chosen),
        of_seed=partial(transformations.bundles_of_seed, pipelines=chosen),
        parts=transformations.parts,
    )
    where = "On small patterns, a corpus's functions and their mutants,"
    what = "the chosen pipeline" if is_chosen else "a default pass or a file's own pipeline"
    statements = {
        "verifies": (_verifies, "does not crash, and leaves a valid module"),
        "refines": (_refines, "keeps the meaning of each function on the inputs that are tried"),
    }
    return [
        Requirement(
            f"{family.name}.{name}",
            f"{where} {what} {holds}.",
            Level.CORE,
            PIPELINE,
            family,
            partial(check, is_chosen=is_chosen),
            unavailable=None if is_chosen else _lacks_passes,
        )
        for name, (check, holds) in statements.items()
    ]
