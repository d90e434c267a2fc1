"""Reading a text as a module, within the limits."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Final

from llconform.reference.ir.model.module import Module
from llconform.reference.ir.model.types import EITHER_POINTER_VERSION
from llconform.reference.ir.model.values import ModelError, from_bytes
from llconform.reference.ir.model.versions import LATEST_VERSION
from llconform.reference.ir.reader.automaton import Automaton
from llconform.reference.ir.reader.diagnosis import foreign_format
from llconform.reference.ir.reader.errors import InvalidError, ReadError, UnsupportedError
from llconform.reference.ir.reader.limits import (
    MAX_NESTING,
    MAX_SOURCE_BYTES,
    TOO_DEEP,
    refuse_past,
)
from llconform.reference.ir.reader.reading import Reading

# Types and constants are walked by recursion, a few calls for each level.
_RECURSION_LIMIT: Final = 12 * MAX_NESTING


def read_module(
    source: str | bytes,
    version: int = LATEST_VERSION,
    *,
    name: str = "",
    opaque_pointers: bool = False,
) -> Module:
    """The module that this version of LLVM parses the text as. It has yet to be verified.

    `name` is the module's identifier. With `opaque_pointers`, LLVM 15 reads typed pointers as later
    versions do. Raises `InvalidError` or `UnsupportedError`.
    """
    reading = Reading(version, name)
    try:
        _read(reading, source, opaque_pointers)
    except ReadError as error:
        error.locate(reading.module.source, reading.statement)
        raise
    return reading.module


def _read(reading: Reading, source: str | bytes, opaque_pointers: bool) -> None:
    refuse_past(MAX_SOURCE_BYTES, len(source), "bytes in a module")
    reading.module.source = source if isinstance(source, str) else from_bytes(source)
    if problem := foreign_format(reading.module.source):
        raise problem
    try:
        if reading.version == EITHER_POINTER_VERSION and not opaque_pointers:
            reading.module.keeps_typed_pointers = _parser().meets_typed_pointer_first(reading)
        with room_for_large_modules():
            _parser().parse(reading)
    except ModelError as error:
        raise InvalidError(str(error)) from None
    except RecursionError:
        raise UnsupportedError(TOO_DEEP) from None


@contextmanager
def room_for_large_modules() -> Iterator[None]:
    """Allow the deepest nesting, and spare the collector from tracing objects that all live on."""
    collecting, recursion_limit = gc.isenabled(), sys.getrecursionlimit()
    gc.disable()
    sys.setrecursionlimit(max(recursion_limit, _RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(recursion_limit)
        if collecting:
            gc.enable()


_parser = cache(Automaton)
