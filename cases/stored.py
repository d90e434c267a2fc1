"""Reading and writing the files that users keep, each of which carries a format version."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from llconform.cases.case import CaseT
from llconform.cases.errors import UsageError

T = TypeVar("T")
#: How the name of a file or folder starts while it is being written.
DRAFT = ".llconform-draft-"


class _Versioned(msgspec.Struct):
    format: int


@contextmanager
def reading(where: Path | str) -> Iterator[None]:
    """Turn whatever is wrong with a stored file into one error that names it."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"{where}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        problem = f"this is not text in UTF-8: {error.reason} at byte {error.start}"
        raise UsageError(f"{where}: {problem}") from error
    except RecursionError as error:
        raise UsageError(f"{where}: it is nested too deeply") from error
    except (msgspec.MsgspecError, UnicodeError, UsageError) as error:
        raise UsageError(f"{where}: {error}") from error


def decode_versioned(
    text: str, kind: type[T], newest: int, decode: Callable[..., T] = msgspec.json.decode
) -> T:
    """Check the version first: a newer format may not decode, and that would hide the cause."""
    try:
        header: object = decode(text, type=_Versioned)
    except ValueError as error:  # Python's own, for a number of thousands of digits in TOML.
        raise UsageError(str(error)) from error
    assert isinstance(header, _Versioned)
    require_format(header.format, newest)
    return decode(text, type=kind)


def require_format(found: int, newest: int) -> None:
    if found < 1:
        raise UsageError(f"it is damaged: there is no format {found}")
    if found > newest:
        raise UsageError(
            f"this is format {found}, and this llconform reads formats up to {newest}; "
            "upgrade llconform"
        )


def well_formed(case: CaseT) -> CaseT:
    """A stored case can have the right fields and still make no sense, such as IR that is none."""
    try:
        case.features(), case.extents(), case.llvm_versions(), case.show(), case.ir()
    except Exception as error:  # Whatever a suite's code raises, which expects generated cases.
        raise UsageError(f"its case is malformed: {type(error).__name__}: {error}") from error
    return case


def stored_text(path: Path) -> str:
    text = path.read_text("utf-8-sig")
    if not text:
        raise UsageError("the file is empty, or was truncated")
    return text


def read_stored(
    path: Path, kind: type[T], newest: int, decode: Callable[..., T] = msgspec.json.decode
) -> T:
    with reading(path):
        return decode_versioned(stored_text(path), kind, newest, decode)


def write_whole(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, even if the writer is killed or the disk fills."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{DRAFT}{os.getpid()}-{path.name}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def pretty_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"
