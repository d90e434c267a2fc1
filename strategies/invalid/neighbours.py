"""Valid modules that an implementation must accept, if its rejecting an invalid one is to count."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Final, NamedTuple

from llconform.cases.constructs import constructs
from llconform.cases.ir_text.keywords import keywords_in
from llconform.cases.verify import Candidate
from llconform.cases.verify.fixtures import Fixture
from llconform.cases.verify.rules import group_of
from llconform.strategies.feature_examples import Fragment, example, fragments
from llconform.strategies.invalid.generator import usable_fixtures
from llconform.strategies.ir.module import EVERY_FEATURE

#: What names an intrinsic, a kind of metadata, a bundle or a string attribute.
_SUBJECT: Final = re.compile(r'@llvm\.[\w.]+|![a-z][\w.]*|"[^"]*"')
_WORD: Final = re.compile(r"[\w.]+")
#: The features whose examples have what no fragment names, such as `ptr`, a cycle or an escape.
_BASIC: Final = ("bare", "branch", "pointer", "float", "string", "string-attribute", "cmpxchg")
_MOST_COMPARED: Final = 2


class _Neighbour(NamedTuple):
    case: Candidate
    constructs: frozenset[str]


@cache
def _as_neighbour(small: Fragment | Fixture, version: int) -> _Neighbour | None:
    if isinstance(small, Fixture):
        case = Candidate(text=small.text(version), llvm_version=version)
    elif made := example(small, version):
        case = made.as_case(Candidate)
    else:
        return None
    return _Neighbour(case, constructs(case))


@cache
def _fragments_naming(version: int) -> dict[str, list[Fragment]]:
    """By keyword and by feature, the plainest first. Under no name, those of `_BASIC`."""
    found = defaultdict(list)
    for each in sorted(fragments(version), key=lambda it: (len(it.keywords), len(it.text))):
        for name in {each.feature, *each.keywords, *[""] * (each.feature in _BASIC)}:
            found[name].append(each)
    return found


@cache
def _examples_with(construct: str, version: int) -> list[_Neighbour]:
    """Only the plainest few are made, since a run meets few constructs in most versions."""

    def having(name: str) -> Iterator[_Neighbour]:
        named = _fragments_naming(version).get(name, ())
        neighbours = filter(None, (_as_neighbour(each, version) for each in named))
        return (each for each in neighbours if construct in each.constructs)

    found = list(islice(having(construct.removesuffix("-keyword")), _MOST_COMPARED)) or list(
        islice(having(""), 1)
    )
    return sorted(found, key=lambda each: len(each.constructs))


@cache
def _keeping(rule: str, version: int) -> list[Fixture]:
    fixtures = usable_fixtures(group_of(rule) or "", version, EVERY_FEATURE)
    return [each for each in fixtures if each.rule == rule and not each.breaks_rule]


def valid_neighbours(case: Candidate) -> list[Candidate]:
    """The rule's nearest valid fixture, and examples of the case's other keywords and features.

    They have as little as they can that the case has not, so that an implementation which can read
    the case can read them.
    """
    if case.fault is None:
        return []
    wanted, version, words = constructs(case), case.llvm_version, set(_WORD.findall(case.text))

    def distance(fixture: Fixture) -> tuple[int, int, int]:
        shared = sum(each in case.text for each in set(_SUBJECT.findall(fixture.fragment)))
        foreign = len(keywords_in(fixture.fragment) - wanted)
        return -shared, foreign, -len(words.intersection(_WORD.findall(fixture.fragment)))

    nearest = sorted(_keeping(case.fault, version), key=distance)[:1]
    chosen = list(filter(None, (_as_neighbour(each, version) for each in nearest)))
    missing = wanted.difference(*(each.constructs for each in chosen))
    # The rarest come first, as their examples have many of the others.
    named = _fragments_naming(version)
    for construct in sorted(missing, key=lambda name: (len(named.get(name, named[""])), name)):
        if construct in missing and (examples := _examples_with(construct, version)):
            chosen.append(min(examples, key=lambda each: len(each.constructs - wanted)))
            missing -= chosen[-1].constructs
    return [each.case for each in chosen]
