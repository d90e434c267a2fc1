"""Cases for `text`: modules as LLVM prints them, in other spellings, and with a syntax error."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Final

from llconform.cases.case import NEWEST_LLVM
from llconform.cases.ir_text import FEATURES, with_needs
from llconform.cases.text import FLAWS, SPELLINGS, Source
from llconform.cases.text.flaws import flawed_texts
from llconform.strategies.choices import Choices, RandomChoices, strategy
from llconform.strategies.ir import generate_module

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_SMALL: Final = 5
_ROOM_FOR_PADS: Final = 8
_ATTEMPTS: Final = 200


@lru_cache(maxsize=16)
def _language_features(features: frozenset[str]) -> frozenset[str]:
    return features.intersection(FEATURES)


@dataclass(frozen=True)
class Dialect:
    """The version to write, and the language features and spellings that may be used."""

    version: int = NEWEST_LLVM
    features: frozenset[str] = frozenset(FEATURES | SPELLINGS)

    def has(self, feature: str) -> bool:
        """Whether the feature can be used, with all that it needs."""
        if feature in SPELLINGS:
            return feature in self.features and self.version in SPELLINGS[feature].versions
        needed = [name for name in with_needs(feature) if self.version in FEATURES[name].versions]
        return feature in needed and self.features.issuperset(needed)

    def source(
        self, choices: Choices, min_size: int, max_size: int, density: float | None = None
    ) -> Source:
        module = generate_module(
            choices,
            min_size=min_size,
            max_size=max_size,
            features=_language_features(self.features),
            version=self.version,
            density=density,
        )
        return Source.of(module, self.version)

    def showing(self, choices: Choices, features: Collection[str]) -> Source:
        """A small module with those of the features that this version has, and no others."""
        required = [name for name in features if self.version in FEATURES[name].versions]
        least = _ROOM_FOR_PADS if "invoke" in with_needs(*required) else 1
        module = generate_module(
            choices,
            min_size=least,
            max_size=least + _SMALL,
            features=(),
            require=required,
            version=self.version,
        )
        return Source.of(module, self.version)


def _attempts(choices: Choices) -> Iterator[Choices]:
    yield choices
    # The simplest choices would go on giving the same module.
    seeded = RandomChoices(choices.bits(32))
    yield from [seeded] * _ATTEMPTS


def whole_module(
    choices: Choices, dialect: Dialect, min_size: int, max_size: int, density: float | None = None
) -> Source:
    return dialect.source(choices, min_size, max_size, density)


def bare(choices: Choices, dialect: Dialect) -> Source:
    return whole_module(choices, Dialect(dialect.version, frozenset()), 0, 3)


def one_feature(choices: Choices, dialect: Dialect, feature: str) -> Source:
    return dialect.showing(choices, [feature])


def one_spelling(choices: Choices, dialect: Dialect, spelling: str) -> Source:
    """Its module is as plain as it can be, so that a failure is the spelling's."""
    options = SPELLINGS[spelling].shown_by.split()
    # A case that the implementation is not given is better than one that shows nothing.
    options = list(filter(dialect.has, options)) or options
    for attempt in _attempts(choices):
        features = attempt.shuffled(options)[:2]
        source = Source.spelled(
            dialect.showing(attempt, features).text, dialect.version, (spelling,)
        )
        if source.spellings:
            break
    return source


def many_spellings(choices: Choices, dialect: Dialect, max_size: int = 30) -> Source:
    usable = [name for name, row in SPELLINGS.items() if dialect.has(name) and not row.is_former]
    spellings = tuple(choices.subset(usable, 0.2))
    return Source.spelled(dialect.source(choices, 1, max_size).text, dialect.version, spellings)


def usable_flaws(dialect: Dialect) -> list[str]:
    return [name for name, edit in FLAWS.items() if all(map(dialect.has, edit.needs.split()))]


def flawed(choices: Choices, dialect: Dialect, flaw: str | None = None) -> Source:
    """A module with one syntax error: that of `FLAWS`, or else any."""
    flaw = flaw or choices.pick(usable_flaws(dialect))
    for attempt in _attempts(choices):
        printed = dialect.showing(attempt, FLAWS[flaw].needs.split()).text
        if options := list(flawed_texts(printed, flaw)):
            text, place = attempt.pick(options)
            return Source(text=text, llvm_version=dialect.version, flaw=place)
    raise ValueError(f"no module has a place for {flaw}")


def spelled_texts(*, max_size: int = 30, version: int = NEWEST_LLVM) -> "SearchStrategy[str]":
    """Valid modules, written in other ways than LLVM's printer writes them."""
    return strategy(lambda choices: many_spellings(choices, Dialect(version), max_size).text)


def flawed_sources(*, version: int = NEWEST_LLVM) -> "SearchStrategy[Source]":
    """Modules with one syntax error. Each has its `text`, and a `flaw` that says what and where."""
    return strategy(lambda choices: flawed(choices, Dialect(version)))
