"""What a builder must do: emit the module that it was asked for. Being valid is not enough."""

from collections.abc import Callable, Collection
from functools import lru_cache, partial
from typing import Final

from llconform.cases.build import BUILD, VOCABULARY, BuildCase, Built
from llconform.cases.build.features import INTERFACE_FEATURES, LANGUAGE_FEATURES
from llconform.cases.case import EVERY_LLVM, NEWEST_LLVM, OLDEST_LLVM
from llconform.cases.declaration import Support
from llconform.cases.ir_text import Feature, difference, with_needs
from llconform.cases.outcomes import Level
from llconform.reference.ir.checking import Acceptance, check_text
from llconform.reference.ir.model import Module, Named
from llconform.reference.ir.reader import read_module
from llconform.strategies.build import address_case, examples_by_feature, generate_build_case
from llconform.strategies.choices import Choices
from llconform.suites.requirement import Family, Inconclusive, Mismatch, Requirement, Suite

suite = Suite("build")

_FEATURES: Final = LANGUAGE_FEATURES | INTERFACE_FEATURES
_COMBINABLE: Final = [name for name in VOCABULARY.features if name != "foldable"]
# What a builder drops or garbles makes some modules invalid, and only changes others.
_AT_FAULT: Final = "text"
_VERSIONS: Final = range(OLDEST_LLVM, EVERY_LLVM.stop)
#: What a module about one feature may have as well, so that there is something to apply it to.
_BACKDROP: Final = frozenset(
    ("pointer", "float", "vector", "integer-arithmetic", "variable", "volatile")
)
#: Features that stand for many keywords, values or shapes, and so get more cases.
_WIDE: Final = (
    *("float", "exotic-float", "float-arithmetic", "fcmp", "switch", "phi", "atomic", "volatile"),
    *(
        "atomicrmw",
        "calling-convention",
        "function-attribute",
        "parameter-attribute",
        "quoted-name",
    ),
)


def _read_answer(case: BuildCase, answer: Built) -> Module:
    checked = check_text(answer.text, case.llvm_version)
    if checked.verdict is Acceptance.UNSUPPORTED:
        raise Inconclusive
    if checked.module is None:
        line = f": {checked.location.source_line.strip()}" if checked.location else ""
        problem = f"LLVM {case.llvm_version} rejects the text: {checked.message}{line}"
        raise Mismatch(_AT_FAULT, problem, case.ir(), answer.text)
    return checked.module


def _locals(module: Module) -> list[Named]:
    return [
        value
        for function in sorted(module.functions, key=lambda function: function.name)
        if not function.is_declaration
        for value in (*function.arguments, *function, *function.instructions())
    ]


def builds_the_module(case: BuildCase, answer: Built, expected: Built) -> None:
    if answer.text == expected.text:
        return
    wanted, actual = read_module(expected.text, case.llvm_version), _read_answer(case, answer)
    # Builders make local names unique in their own ways, and some write a triple unasked.
    for value in (*_locals(wanted), *_locals(actual)):
        value.name = ""
    actual.triple = wanted.triple and actual.triple
    if texts := difference(wanted, actual, case.llvm_version):
        raise Mismatch(_AT_FAULT, "the text is valid, but it is another module", *texts)


def _any_case(choices: Choices, support: Support) -> BuildCase:
    min_size, max_size = (150, 400) if choices.chance(0.03) else (8, 40)
    return generate_build_case(
        choices,
        min_size=min_size,
        max_size=max_size,
        features=support.features - {"foldable"},
        version=support.releases[0],
    )


def _closure(name: str) -> set[str]:
    # Among integers alone, a bitcast changes nothing, and so is foldable.
    needs = "float" if name == "bitcast" else _FEATURES[name].needs
    return {name, *with_needs(*needs.split())}


def _few_features_case(choices: Choices, support: Support) -> BuildCase:
    """So few that a builder that has to decline some corner of a feature still gets to answer."""
    names = [choices.pick(_COMBINABLE) for _ in range(6)]
    return generate_build_case(
        choices,
        min_size=3,
        max_size=14,
        features=support.features & _BACKDROP.union(*map(_closure, names)),
        version=support.releases[0],
    )


def _case_about(name: str, choices: Choices, support: Support) -> BuildCase:
    return generate_build_case(
        choices,
        max_size=16 if "invoke" in _closure(name) else 6,
        features=support.features & _BACKDROP,
        require=[name],
        version=support.releases[0],
    )


@lru_cache(maxsize=8)
def _feature_examples(support: Support) -> list[BuildCase]:
    return [case for cases in examples_by_feature(support).values() for case in cases]


def _family(
    name: str,
    generate: Callable[[Choices, Support], BuildCase],
    *,
    golden: int,
    drawn: int,
    bulk: int,
    weight: float = 1,
) -> Family[BuildCase]:
    subject = "bare" if name == "function" else name
    return Family(
        f"build.{name}",
        generate,
        golden,
        drawn,
        bulk,
        exhaustive=lambda support, _: examples_by_feature(support).get(subject, []),
        weight=weight,
        feature_examples=_feature_examples,
    )


def _require(
    family: Family[BuildCase],
    statement: str,
    *,
    level: Level = Level.CORE,
    needs: Collection[str] = (),
    versions: range = _VERSIONS,
) -> None:
    suite.add(
        Requirement(
            family.name,
            statement,
            level,
            BUILD,
            family,
            builds_the_module,
            compares=True,
            needs=frozenset(needs),
            llvm_versions=versions,
        )
    )


def _require_feature(name: str, feature: Feature) -> None:
    bulk = 40 if name in _WIDE else 8
    first, last = feature.versions.first, feature.versions.last
    _require(
        _family(name, partial(_case_about, name), golden=1, drawn=0, bulk=bulk, weight=0),
        f"A module is built as it is given when it has {feature.meaning}.",
        # To fold as it goes is a builder's right, so `core` never gives it the chance.
        level=Level.EXACT if name == "foldable" else Level.CORE,
        needs=_closure(name),
        versions=range(first, last + 1 if last < NEWEST_LLVM else EVERY_LLVM.stop),
    )


def _bare_case(choices: Choices, support: Support) -> BuildCase:
    return generate_build_case(choices, max_size=3, features=(), version=support.releases[0])


_require(
    _family("function", _bare_case, golden=2, drawn=2, bulk=15, weight=0),
    "Functions are declared and defined with their signatures, and return what they are told to.",
)
for _name, _feature in _FEATURES.items():
    if _name in VOCABULARY.features:
        _require_feature(_name, _feature)
_require(
    _family(
        "address-type",
        lambda choices, support: address_case(choices, support.features, support.releases[0]),
        golden=3,
        drawn=2,
        bulk=60,
        weight=0.1,
    ),
    "The result of a getelementptr has its right type wherever it is used, even as a vector.",
    needs=with_needs("getelementptr"),
)

_require(
    _family("few-features", _few_features_case, golden=4, drawn=3, bulk=200, weight=0.5),
    "A module is built as it is given when a few features meet in it.",
)
_ANY = _family("any-module", _any_case, golden=2, drawn=3, bulk=100)
_require(_ANY, "A module is built as it is given, whichever features meet in it.")


@suite.requirement(
    "build.keeps-names", Level.EXACT, BUILD, _ANY, needs=["local-name"], llvm_versions=_VERSIONS
)
def keeps_local_names(case: BuildCase, answer: Built, expected: Built) -> None:
    """Arguments, blocks and results have the names that they were given, and no others."""
    if answer.text == expected.text:
        return
    wanted, actual = read_module(expected.text, case.llvm_version), _read_answer(case, answer)
    names = [[value.name for value in _locals(module)] for module in (wanted, actual)]
    if len(names[0]) != len(names[1]):  # It is another module, which is reported already.
        raise Inconclusive
    if names[0] != names[1]:
        raise Mismatch("names", "local names are lost or changed", expected.text, answer.text)
