"""Where the `gep` suite's cases come from.

A family concentrates on its own features and otherwise keeps to ordinary ones, so that a defect in
one feature fails few requirements. The `mixed` families draw on everything.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any, Final, TypeVar

from llconform.cases.case import Operation
from llconform.cases.declaration import Support
from llconform.cases.gep import VOCABULARY
from llconform.cases.gep.layouts import LayoutCase
from llconform.cases.outcomes import Level
from llconform.strategies.choices import Choices
from llconform.strategies.gep.context import GepContext
from llconform.suites.requirement import Family, Requirement, Suite

suite = Suite("gep")

CaseT = TypeVar("CaseT", bound=LayoutCase)

EVERYTHING: Final = tuple(VOCABULARY.features)
_ORDINARY: Final = ("array", "struct", "float", "pointer")
_MOST_TRIES: Final = 12


def everything_but(*unwanted: str) -> list[str]:
    return [feature for feature in EVERYTHING if feature not in unwanted]


def family(
    name: str,
    generate: Callable[[GepContext], CaseT],
    *,
    about: Collection[str] = (),
    also: Collection[str] = (),
    golden: int = 30,
    bulk: int = 100,
    examples: Iterable[CaseT] = (),
) -> Family[CaseT]:
    """Nearly every case has the features that it is `about`, and each may have some of `also`."""
    examples = tuple(examples)

    def generate_for(choices: Choices, support: Support) -> CaseT:
        some = choices.subset(also, choices.pick((0.6, 0.9, 0.3)))
        features = support.features.intersection([*_ORDINARY, *about, *some])
        context = GepContext(choices, features, support.llvm_version, favoured=about)
        for _ in range(_MOST_TRIES):
            case = generate(context)
            if case.features().issuperset(about) and support.lacks.isdisjoint(case.features()):
                break
        return case.meant_for(support.llvm_version)

    return Family(
        f"gep.{name}",
        generate_for,
        golden=golden,
        drawn=2,
        bulk=bulk,
        examples=lambda support: [case.meant_for(support.llvm_version) for case in examples],
    )


def require(
    name: str,
    statement: str,
    operation: Operation[Any, Any],
    cases: Family[Any],
    compare: Callable[..., None],
    needs: Iterable[str],
    level: Level = Level.CORE,
) -> None:
    """For the requirements that are made from a table."""
    id = f"gep.{name}"
    suite.add(Requirement(id, statement, level, operation, cases, compare, True, frozenset(needs)))
