"""The generator of invalid modules, and its Hypothesis strategy."""

from collections.abc import Collection
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Final, NamedTuple

from llconform.cases.case import NEWEST_LLVM
from llconform.cases.verify.fixtures import Fixture, fixtures_of
from llconform.cases.verify.rules import GROUPS, STATEMENTS
from llconform.strategies.arguments import checked_names
from llconform.strategies.choices import Choices, strategy
from llconform.strategies.invalid.generator import proposals, usable_fixtures
from llconform.strategies.invalid.setting import Setting
from llconform.strategies.ir.module import EVERY_FEATURE, checked_features

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

# Broken debug info is only a warning.
_GROUPS: Final = [group for group in GROUPS if group != "debug-info"]
#: The statement of each rule that a generated module can break, by the rule's id.
RULES: Final = {
    each.rule: STATEMENTS[each.rule] for group in _GROUPS for each in fixtures_of(group)
}


class InvalidModule(NamedTuple):
    """It is text, because the object model cannot hold every fault."""

    text: str
    #: The id of the one rule that it breaks.
    rule: str


@lru_cache(maxsize=64)
def _fixtures(
    rules: frozenset[str], features: frozenset[str], version: int
) -> list[tuple[str, list[Fixture]]]:
    """Those that break one of the rules, by group."""
    checked_names("rules", rules, RULES)
    found = []
    for group in _GROUPS:
        usable = usable_fixtures(group, version, features)
        if breaking := [each for each in usable if each.breaks_rule and each.rule in rules]:
            found.append((group, breaking))
    if not found:
        raise ValueError(f"with these features, LLVM {version} has no way to break those rules")
    return found


def _checked_fixtures(
    rules: Collection[str], max_size: int, features: Collection[str], version: int
) -> list[tuple[str, list[Fixture]]]:
    if isinstance(rules, str):
        raise ValueError("rules are given as a collection of ids, not as one string")
    checked_features(1, max_size, features, (), version)
    return _fixtures(frozenset(rules), frozenset(features), version)


def generate_invalid_module(
    choices: Choices,
    *,
    rules: Collection[str] = RULES,
    max_size: int = 40,
    features: Collection[str] = EVERY_FEATURE,
    version: int = NEWEST_LLVM,
) -> InvalidModule:
    """A module that LLVM `version` rejects, since it breaks just one of `rules`.

    It uses only `features`. Besides its fault, it has up to about `max_size` instructions. Raises
    ValueError if an option is unknown, or none of the rules can be broken with these options.
    """
    group, fixtures = choices.pick(_checked_fixtures(rules, max_size, features, version))
    setting = Setting(choices, version, frozenset(features), max_size)
    return next(
        InvalidModule(case.text, rule)
        for case in proposals(setting, group, fixtures)
        for rule in case.diagnosis.faults
        if rule in rules
    )


def invalid_modules(
    *,
    rules: Collection[str] = RULES,
    max_size: int = 40,
    features: Collection[str] = EVERY_FEATURE,
    version: int = NEWEST_LLVM,
) -> "SearchStrategy[InvalidModule]":
    """Modules with exactly one fault, as `generate_invalid_module` makes them."""
    _checked_fixtures(rules, max_size, features, version)
    generate = partial(generate_invalid_module, rules=rules, max_size=max_size)
    return strategy(partial(generate, features=features, version=version))
