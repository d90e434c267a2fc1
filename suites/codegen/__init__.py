"""Requirements on a back end: for each target, and for mutants and a user's files."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, Final

from llconform.cases.case import EVERY_LLVM
from llconform.cases.codegen import COMPILE, Compilation
from llconform.cases.codegen.targets import chosen_targets
from llconform.cases.declaration import Support
from llconform.cases.outcomes import Level
from llconform.reference.ir.model import Type
from llconform.strategies.choices import RandomChoices
from llconform.strategies.codegen import Scope, bundles, seeds, tables
from llconform.suites.codegen import checks
from llconform.suites.codegen.running.tools import missing_tools
from llconform.suites.requirement import Family, Profile, Requirement, Suite

suite = Suite("codegen")

#: How many bundles `certify` asks of each target, and the target's share of a campaign.
_BUNDLES: Final = {"ppc64le": 10, "ppc64": 4, "ppc32": 3, "x86-64": 2, "aarch64": 2, "rv64": 2}
_BUNDLES_OF_MUTANTS: Final = 3
_USUAL: Final = (*tables.SCALARS, *tables.VECTORS)
#: The types on which `certify` asks every operation, by target and CPU.
_TABLES: Final[dict[tuple[str, str], Sequence[Type]]] = {
    ("ppc64le", "pwr8"): _USUAL,
    ("ppc64le", "pwr10"): (*_USUAL, *tables.UNUSUAL),
    ("ppc64", "pwr9"): tables.VECTORS,
    ("ppc32", "ppc"): tables.SCALARS,
    ("x86-64", "x86-64"): _USUAL,
    ("aarch64", "generic"): _USUAL,
    ("rv64", "generic-rv64"): tables.SCALARS,
}
#: A short run gains more from other programs than from other options.
_FIXED_USES: Final = 1.5
_THOROUGH: Final = 10


def _fixed(
    nth: Callable[[Support, int, int], Compilation], count: int, support: Support, profile: Profile
) -> Iterator[Compilation]:
    """The same on every seed, since back ends have a long tail of bugs for campaigns to find."""
    count *= _THOROUGH if profile is Profile.THOROUGH else 1
    return (nth(support, 0, -1 - index) for index in range(count))


def _generated(scope: Scope) -> Family[Compilation]:
    (target,) = scope.targets
    nth = partial(bundles.nth_bundle, scope)

    def fixed(support: Support, profile: Profile) -> Iterator[Compilation]:
        yield from _fixed(partial(nth, uses=_FIXED_USES), _BUNDLES[target.name], support, profile)
        for cpu in scope.cpus_of(target, support.releases[0]):
            types = _TABLES.get((target.name, cpu.name), _USUAL if scope.cpus else ())
            yield from bundles.whole_tables(target, cpu, support, types)

    return Family(
        f"codegen.{target.name}",
        partial(bundles.generate_bundle, scope),
        golden=0,
        drawn=0,
        bulk=0,
        exhaustive=fixed,
        weight=_BUNDLES[target.name] / 3 + 0.4,
        nth=nth,
        parts=tables.parts,
    )


def _mutants(scope: Scope) -> Family[Compilation]:
    generate = partial(seeds.generate_mutants, scope)

    def nth(support: Support, seed: int, index: int) -> Compilation:
        return generate(RandomChoices(f"{seed} codegen.mutants {index}"), support)

    return Family(
        "codegen.mutants",
        generate,
        golden=0,
        drawn=0,
        bulk=0,
        exhaustive=partial(_fixed, nth, _BUNDLES_OF_MUTANTS),
        weight=3,
        mutate=partial(seeds.mutants_of, scope),
        of_seed=partial(seeds.cases_of, scope),
        parts=tables.parts,
    )


def _requirements(
    family: Family[Compilation], subject: str, scope: Scope, needs: Sequence[str] = ()
) -> list[Requirement[Any, Any]]:
    def unavailable(support: Support) -> str:
        reasons = [missing_tools(each) for each in scope.supported(support)]
        return next(iter(reasons), "it has none of the targets") if all(reasons) else ""

    statements = {
        ("compiles", checks.compiles): f"{subject} compile without a crash, a hang or a complaint "
        "of the machine verifier, to object files that link.",
        ("runs", checks.runs_right): f"{subject} give, once compiled, the results, memory and "
        "external calls that the interpreter gives, and keep the registers that the ABI says.",
    }
    return [
        Requirement(
            f"{family.name}.{name}",
            statement,
            Level.CORE,
            COMPILE,
            family,
            check,
            needs=frozenset(needs),
            llvm_versions=scope.targets[0].llvm_versions if needs else EVERY_LLVM,
            unavailable=unavailable,
        )
        for (name, check), statement in statements.items()
    ]


@cache
def _chosen(triples: tuple[str, ...], cpus: tuple[str, ...]) -> list[Requirement[Any, Any]]:
    targets, requirements = chosen_targets(triples, cpus), []
    for target in targets:
        subject, scope = f"Generated programs for `{target.triple}`", Scope((target,), cpus)
        requirements += _requirements(_generated(scope), subject, scope, [target.name])
    runnable = [each for each in targets if not missing_tools(each)]
    scope = Scope(tuple(runnable or targets), cpus, is_chosen=bool(triples or cpus))
    subject = "Mutants and the files of `--corpus`"
    return requirements + _requirements(_mutants(scope), subject, scope)


suite.subjects, suite.for_subjects = ("triples", "cpus"), _chosen
for _requirement in _chosen((), ()):
    suite.add(_requirement)
