"""Checks of the options that callers give to strategies and generators."""

import difflib
from collections.abc import Collection, Iterable

from llconform.cases.case import NEWEST_LLVM, OLDEST_LLVM

_MOST_CHOICES = 30


def checked_names(kind: str, given: Iterable[str], known: Collection[str]) -> frozenset[str]:
    """`given` as a set, or a ValueError that says which names of this `kind` there are."""
    if isinstance(given, str):
        raise ValueError(f"{kind} are given as a collection of names, not as one string")
    names = frozenset(given)
    if unknown := sorted(names.difference(known)):
        raise ValueError(f"unknown {kind}: {', '.join(unknown)}; {_hint(unknown[0], known)}")
    return names


def _hint(name: str, known: Collection[str]) -> str:
    choices = sorted(known)
    close = difflib.get_close_matches(name, choices) or [each for each in choices if name in each]
    if close:
        return f"did you mean {' or '.join(close[:3])}?"
    more = f" and {len(choices) - _MOST_CHOICES} more" * (len(choices) > _MOST_CHOICES)
    return f"choose from {', '.join(choices[:_MOST_CHOICES])}{more}"


def check_version(version: int) -> None:
    if version not in range(OLDEST_LLVM, NEWEST_LLVM + 1):
        raise ValueError(
            f"the version must be a number from {OLDEST_LLVM} to {NEWEST_LLVM}, not {version!r}"
        )
