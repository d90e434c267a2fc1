"""Declining the cases that llvmlite has no way to make."""

from collections.abc import Iterator
from contextlib import contextmanager

from llconform.adapters.adapter import Unsupported


def decline_if(condition: object, what: str) -> None:
    if condition:
        raise Unsupported(f"llvmlite.ir has no way to make {what}")


@contextmanager
def known_attributes() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if not str(error).startswith("unknown attr"):
            raise
        raise Unsupported(str(error).partition(" for ")[0]) from None
