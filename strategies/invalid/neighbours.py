"""Valid modules that an implementation must accept, if its rejecting an invalid one is to count."""

import re
from collections import defaultdict
from functools import cache
from typing import Final

from llconform.cases.constructs import constructs
from llconform.cases.verify import Candidate
from llconform.cases.verify.rules import group_of
from llconform.strategies.feature_examples import examples
from llconform.strategies.invalid.generator import usable_specimens
from llconform.strategies.ir.module import EVERY_FEATURE

#: What names an intrinsic, a kind of metadata, a bundle or a string attribute.
_SUBJECT: Final = re.compile(r'@llvm\.[\w.]+|![a-z][\w.]*|"[^"]*"')
_WORD: Final = re.compile(r"[\w.]+")

_Described = tuple[Candidate, frozenset[str]]


def _described(text: str, version: int) -> _Described:
    case = Candidate(text=text, llvm_version=version)
    return case, constructs(case)


@cache
def _examples_with(version: int) -> dict[str, list[_Described]]:
    """For each construct, the examples that have it, the plainest first."""
    described = (_described(each.text, version) for each in examples(version))
    found = defaultdict(list)
    for example in sorted(described, key=lambda each: len(each[1])):
        for construct in example[1]:
            found[construct].append(example)
    return dict(found)


@cache
def _keeping(rule: str, version: int) -> list[tuple[_Described, frozenset[str], frozenset[str]]]:
    """The rule's valid fixtures, each with its subjects and its words."""
    fixtures = usable_specimens(group_of(rule) or "", version, EVERY_FEATURE)
    texts = [each.text(version) for each in fixtures if each.rule == rule and not each.breaks_rule]
    return [
        (_described(it, version), frozenset(_SUBJECT.findall(it)), frozenset(_WORD.findall(it)))
        for it in texts
    ]


def _nearest(examples: list[_Described], wanted: frozenset[str]) -> _Described:
    """The first with nothing that is not wanted, or else one with the least."""
    within = next((each for each in examples if each[1] <= wanted), None)
    return within or min(examples, key=lambda each: len(each[1] - wanted))


def valid_neighbours(case: Candidate) -> list[Candidate]:
    """The rule's nearest valid fixture, and examples of the case's other keywords and features.

    They have as little as they can that the case has not, so that an implementation which can read
    the case can read them.
    """
    if case.fault is None:
        return []
    wanted, examples_with = constructs(case), _examples_with(case.llvm_version)
    subjects, words = set(_SUBJECT.findall(case.text)), set(_WORD.findall(case.text))
    ranked = sorted(
        _keeping(case.fault, case.llvm_version),
        key=lambda it: (-len(it[1] & subjects), len(it[0][1] - wanted), -len(it[2] & words)),
    )
    chosen = [each[0] for each in ranked[:1]]
    missing = set(wanted.intersection(examples_with)).difference(*(each[1] for each in chosen))
    # The rarest come first, as their examples have many of the others.
    for construct in sorted(missing, key=lambda name: (len(examples_with[name]), name)):
        if construct in missing:
            chosen.append(_nearest(examples_with[construct], wanted))
            missing -= chosen[-1][1]
    return [each[0] for each in chosen]
