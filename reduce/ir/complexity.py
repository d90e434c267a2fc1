"""The order of simplicity among modules."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from llconform.cases.ir_text import IRText
from llconform.cases.ir_text.keywords import RANKS
from llconform.cases.ir_text.tokens import Token, significant, without_comments

#: With more instructions than this, a case is far from its final form.
LARGE = 64
_PLAINEST = re.compile(r"i32|void|null|false|zeroinitializer|0|0\.0+e\+00|0x[HRKLM]0+|@f")
_USUAL_INTEGERS = {"i8": 1, "i64": 2, "i16": 3, "i1": 4}
_PLAINEST_TYPES = {"ptr": 5, "float": 6, "double": 7}
_OTHER_WORD = 8


class Complexity:
    """Compares by one measure after another, and takes each only if those before it are equal."""

    def __init__(self, case: IRText) -> None:
        self._pending = _measures(case)
        self._known: list[Any] = []

    def _measure(self, position: int) -> Any:
        if position == len(self._known):
            self._known.append(next(self._pending, None))
        return self._known[position]

    def __lt__(self, other: "Complexity") -> bool:
        pairs = ((self._measure(position), other._measure(position)) for position in count())
        ours, theirs = next(pair for pair in pairs if pair[0] != pair[1] or pair[0] is None)
        return ours is not None and bool(ours < theirs)


def _measures(case: IRText) -> Iterator[int | str]:
    """Once a case is small its features count most, as they make the signature."""
    yield max(case.size(), LARGE)
    yield len(case.features())
    text = without_comments(case.text)
    yield sum(1 for line in text.splitlines() if line)
    tokens = significant(text)
    yield len(tokens)
    yield sum(map(_token_weight, tokens))
    yield text


def _token_weight(token: Token) -> int:
    kind, text = token
    if _PLAINEST.fullmatch(text) or kind == "mark":
        return 0
    if kind == "word":
        if width := re.fullmatch(r"i(\d+)", text):
            return _USUAL_INTEGERS.get(text) or _OTHER_WORD + int(width[1])
        return _PLAINEST_TYPES.get(text) or _OTHER_WORD + RANKS.get(text, 0)
    if kind == "number":
        if re.fullmatch(r"-?\d{1,100}", text):
            return 2 * abs(int(text)) + text.startswith("-")
        return 1 if text.startswith("1.000000e+00") else 2 + len(text.replace("0", ""))
    # A local value is plainest with a number, and a global with a short name.
    if text.strip("%!#:").isdigit():
        return 1
    return len(text) + 3 * text[1:].isdigit()
