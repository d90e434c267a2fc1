"""What a reader and printer of IR text must do: at `core` keep the module, at `exact` the bytes.

Each language feature and each spelling has a family of small modules that use little else, so that
one unknown keyword fails one requirement. Whole modules then try the features together.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from llconform.cases.case import EVERY_LLVM, NEWEST_LLVM, OLDEST_LLVM, Operation
from llconform.cases.declaration import Support
from llconform.cases.ir_text import FEATURES, with_needs
from llconform.cases.outcomes import Level
from llconform.cases.text import PARSE, REPRINT, SPELLINGS, Parsed, Reprinted, Source
from llconform.cases.verify.diagnosis import diagnose
from llconform.cases.verify.rules import STATEMENTS
from llconform.reference.ir.model.versions import ALWAYS, Versions
from llconform.strategies import edge_cases
from llconform.strategies import text as generators
from llconform.strategies.choices import Choices, RandomChoices
from llconform.strategies.text import Dialect, examples
from llconform.strategies.text.feature_examples import examples_by_family, feature_examples
from llconform.suites.edge_cases import edge_case_family
from llconform.suites.requirement import Controls, Family, Mismatch, Profile, Requirement, Suite
from llconform.suites.text.checks import (
    is_accepted,
    keeps_the_module,
    prints_as_llvm,
    prints_it_unchanged,
)

suite = Suite("text")


class _Effort(NamedTuple):
    """The fields of `Family` that go by these names."""

    golden: int
    drawn: int
    bulk: int
    weight: float = 0


def _examples_about(name: str, support: Support, _: Profile) -> list[Source]:
    return examples_by_family(support).get(name, [])


def _family(
    name: str,
    generate: Callable[[Choices, Dialect], Source],
    effort: _Effort,
    *,
    versions: Versions = ALWAYS,
    chosen: Callable[[Dialect], Iterable[Source]] = lambda _: (),
    is_valid: bool = True,
) -> Family[Source]:
    def in_a_followed_version(choices: Choices, support: Support) -> Source:
        releases = [each for each in support.releases if each in versions]
        version = choices.pick(releases) if len(releases) > 1 else (releases or support.releases)[0]
        return generate(choices, Dialect(version, support.features))

    return Family(
        f"text.{name}",
        in_a_followed_version,
        examples=lambda support: chosen(Dialect(support.releases[0], support.features)),
        exhaustive=partial(_examples_about, name),
        feature_examples=feature_examples if is_valid else None,
        **effort._asdict(),
    )


class _Aspect(NamedTuple):
    """One of the requirements on a family of valid texts."""

    name: str
    predicate: str
    level: Level
    operation: Operation[Source, Any]
    check: Callable[..., None]


_PARSE = _Aspect("parse", "is accepted", Level.CORE, PARSE, is_accepted)
_READ = _Aspect("read", "is printed back as the same module", Level.CORE, REPRINT, keeps_the_module)
_PRINT = _Aspect("print", "is printed as LLVM prints it", Level.EXACT, REPRINT, prints_as_llvm)
_REPEAT = _PRINT._replace(check=prints_it_unchanged)


def _require(
    subject: str,
    family: Family[Source],
    aspects: Iterable[_Aspect] = (_PARSE, _READ, _PRINT),
    *,
    needs: Iterable[str] = (),
    versions: Versions = ALWAYS,
) -> None:
    start = EVERY_LLVM.start if OLDEST_LLVM in versions else versions.first
    stop = EVERY_LLVM.stop if NEWEST_LLVM in versions else versions.last + 1
    for aspect in aspects:
        suite.add(
            Requirement(
                id=f"{family.name}.{aspect.name}",
                statement=f"{subject} {aspect.predicate}.",
                level=aspect.level,
                operation=aspect.operation,
                family=family,
                check=aspect.check,
                compares=aspect.check is prints_as_llvm,
                needs=frozenset(needs),
                llvm_versions=range(start, stop),
            )
        )


_FEW = _Effort(golden=2, drawn=2, bulk=5)
_MANY = _Effort(golden=6, drawn=2, bulk=40)
#: Features that stand for a long table of keywords or values.
_WIDE = (
    *("function-attribute", "parameter-attribute", "calling-convention", "debug-node"),
    *("exotic-float", "float", "wide-integer", "constant-expression", "former-constant-expression"),
    *("integer-arithmetic", "quoted-name", "fcmp", "atomicrmw", "funclet"),
)


def _feature(name: str) -> None:
    feature = FEATURES[name]
    family = _family(
        name,
        partial(generators.one_feature, feature=name),
        _MANY if name in _WIDE else _FEW,
        versions=feature.versions,
        chosen=lambda _: examples.each_keyword(name),
    )
    # What only some versions need is left to the cases to say.
    needs = [name, *(each for each in with_needs(name) if FEATURES[each].versions == ALWAYS)]
    _require(f"A module with {feature.meaning}", family, needs=needs, versions=feature.versions)


def _spelling(name: str) -> None:
    spelling = SPELLINGS[name]
    generate = partial(generators.one_spelling, spelling=name)
    aspects = [_PARSE, _READ, _PRINT]
    if spelling.is_former:
        aspects = [aspect._replace(level=Level.EXACT) for aspect in aspects]
    _require(
        f"A module written with {spelling.meaning}",
        _family(f"spelling.{name}", generate, _FEW, versions=spelling.versions),
        aspects,
        needs=[name],
        versions=spelling.versions,
    )


def _each_flaw(dialect: Dialect) -> Iterator[Source]:
    for flaw in generators.usable_flaws(dialect):
        yield generators.flawed(RandomChoices(flaw), dialect, flaw)


_require("A module of functions that only return", _family("bare", generators.bare, _FEW))
_flawed = _family(
    "syntax-errors",
    generators.flawed,
    _Effort(0, 5, 120, weight=0.05),
    chosen=_each_flaw,
    is_valid=False,
)


def _repaired(source: Source) -> list[Source]:
    return [Source(text=source.printed(), llvm_version=source.llvm_version)]


@suite.requirement(
    "text.syntax-errors.parse",
    Level.CORE,
    PARSE,
    _flawed,
    controls=Controls(_repaired, lambda answer: answer.accepted),
)
def syntax_errors_are_found(source: Source, answer: Parsed) -> None:
    """A text with one syntax error is not accepted."""
    if answer.accepted:
        raise _accepted("parse.accepts", source, "accepted")


@suite.requirement(
    "text.syntax-errors.read",
    Level.CORE,
    REPRINT,
    _flawed,
    controls=Controls(_repaired, lambda answer: answer.text is not None),
)
def syntax_errors_give_no_module(source: Source, answer: Reprinted) -> None:
    """A text with one syntax error gives an error, and no module."""
    if answer.text is not None:
        raise _accepted("reprint.accepts", source, answer.text)


def _accepted(at_fault: str, source: Source, actual: str) -> Mismatch:
    assert source.flaw is not None
    line = source.text.count("\n", 0, source.flaw.start) + 1
    expected = f"an error: {source.flaw.name} at line {line}"
    return Mismatch(
        at_fault, "a syntax error is accepted", expected, actual, gap=(source.flaw.name,)
    )


for _name in FEATURES:
    _feature(_name)
for _name in SPELLINGS:
    _spelling(_name)
_require(
    "A module in several other spellings at once",
    _family("spellings", generators.many_spellings, _Effort(6, 3, 40, weight=0.4)),
)

# Both kinds of large module average over a hundred instructions. One with few features takes half
# the time and repeats them more, so campaigns have mostly those.
_large = partial(generators.whole_module, min_size=80, max_size=132)


def _crowded(choices: Choices, dialect: Dialect) -> Source:
    """Most have most features, since a defect may need three or four of them in one instruction."""
    return _large(choices, dialect, density=choices.pick((0.5, 3, 5)))


def _mostly_lean(choices: Choices, dialect: Dialect) -> Source:
    if choices.chance(0.05):
        return _crowded(choices, dialect)
    return _large(choices, dialect, density=0.025)


_require(
    "A large module with many features",
    _family("modules", _crowded, _Effort(6, 2, 130)),
    (_PARSE, _READ, _REPEAT),
)
_require(
    "A large module, as a rule with few features,",
    _family("programs", _mostly_lean, _Effort(2, 2, 20, weight=40)),
    (_READ, _REPEAT),
)
_require(
    "A module with very many or very large parts",
    _family(
        "extremes",
        partial(generators.whole_module, min_size=300, max_size=600, density=0.05),
        _Effort(golden=0, drawn=1, bulk=2),
        chosen=lambda _: examples.extremes(),
    ),
)

_edge_cases = replace(
    edge_case_family("text.corners", edge_cases.sources),
    exhaustive=partial(_examples_about, "corners"),
    feature_examples=feature_examples,
)


# What features an invalid text has cannot be told, so it takes them all.
@suite.requirement("text.corners", Level.EXACT, REPRINT, _edge_cases, needs=FEATURES | SPELLINGS)
def edge_cases_are_read_as_llvm_does(
    source: Source, answer: Reprinted, expected: Reprinted
) -> None:
    """A text at the very edge of what LLVM reads is rejected, or else printed, as LLVM does."""
    if expected.text is None:
        if answer.text is not None:
            problem = "an invalid text is accepted"
            faults = diagnose(source.text, source.llvm_version).faults
            gap = tuple(sorted(faults.intersection(STATEMENTS))) or None
            raise Mismatch("reprint.accepts", problem, expected.error or "", answer.text, gap=gap)
    else:
        prints_as_llvm(source, answer, expected)
