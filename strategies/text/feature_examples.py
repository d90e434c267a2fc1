"""The feature examples as cases of `text`, and some of them in each other spelling."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Final

from llconform.cases.declaration import Support
from llconform.cases.text import SPELLINGS, Source
from llconform.strategies.feature_examples import EDGE_CASE, examples, examples_for

_EXAMPLES_PER_CONTEXT: Final = 2


@cache
def _spelled(name: str, version: int) -> list[Source]:
    """A few examples of each feature that gives the spelling something to rewrite."""
    spelling = SPELLINGS[name]
    found = []
    for feature in ("bare", *spelling.shown_by.split()) if version in spelling.versions else ():
        texts = (each.text for each in examples(version) if each.feature == feature)
        sources = [it for text in texts if (it := Source.spelled(text, version, (name,))).spellings]
        found += sources[:: len(sources) // _EXAMPLES_PER_CONTEXT + 1]
    return found


def _named_examples(support: Support) -> Iterator[tuple[str, Source]]:
    for each in examples_for(support):
        yield "corners" if each.feature == EDGE_CASE else each.feature, each.as_case(Source)
    for name in SPELLINGS:
        yield from ((f"spelling.{name}", each) for each in _spelled(name, support.releases[0]))


@lru_cache(maxsize=8)
def examples_by_family(support: Support) -> dict[str, list[Source]]:
    """By the name of the family, without its suite, whose subject each is."""
    families = defaultdict(list)
    for name, source in _named_examples(support):
        if support.covers(source):
            families[name].append(source)
    return dict(families)


@lru_cache(maxsize=8)
def feature_examples(support: Support) -> list[Source]:
    return [source for sources in examples_by_family(support).values() for source in sources]
