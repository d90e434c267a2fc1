"""Simpler data layout strings."""

from collections.abc import Iterator
from typing import Final

from llconform.cases.shrinking import deletions, replaced

# Simplest first: what follows the address space in a `p` specification.
_PLAIN_POINTERS: Final = ("32:32", "64:32", "64:64:128", "64:64:64:32", "8:8", "24:32")


def simpler_layouts(text: str) -> Iterator[str]:
    """Some of these are not valid."""
    specifications = text.split("-") if text else []
    yield from map("-".join, deletions(specifications))
    for position, specification in enumerate(specifications):
        for simpler in _simpler_specifications(specification):
            yield "-".join(replaced(specifications, position, simpler))


def _simpler_specifications(specification: str) -> Iterator[str]:
    head, _, fields = specification.partition(":")
    if head.startswith("p"):
        for plain in _PLAIN_POINTERS:
            if plain == fields:
                return
            yield f"{head}:{plain}"
    if fields:
        yield specification.rpartition(":")[0]
