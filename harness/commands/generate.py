"""`llconform generate`"""

import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from llconform.adapters.native import cache_folder
from llconform.cases.case import NEWEST_LLVM, OLDEST_LLVM
from llconform.cases.errors import UsageError
from llconform.cases.stored import reading, write_whole
from llconform.cases.vocabularies import unknown_name
from llconform.commands import options
from llconform.reference.ir.model.values import to_bytes
from llconform.strategies.choices import RandomChoices
from llconform.strategies.kinds import KINDS

_KINDS_HELP = "\n".join(f"{name:<17}{kind.meaning}" for name, kind in KINDS.items())


class _Written:
    """The digests of what was generated into a folder, kept in the cache and not beside it."""

    def __init__(self, folder: Path) -> None:
        self._path = cache_folder() / "generated" / _digest(os.fsencode(folder.resolve()))
        self._digests: set[str] = set()
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._digests = set(self._path.read_text(errors="replace").split())

    def has(self, content: bytes) -> bool:
        return _digest(content) in self._digests

    def add(self, content: bytes) -> None:
        if not self.has(content):
            with suppress(OSError), self._path.open("a") as file:
                print(_digest(content), file=file)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def generate(
    kind: Annotated[
        str, Argument(metavar="KIND", help=f"What each file holds.\n\n\b\n{_KINDS_HELP}")
    ],
    count: Annotated[int, Option(min=0, metavar="N", help="How many files.")] = 10,
    seed: options.Seed = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the files go.")] = options.DEFAULT_OUT,
    llvm_version: Annotated[
        int, Option(min=OLDEST_LLVM, max=NEWEST_LLVM, metavar="V", help="The version to write for.")
    ] = NEWEST_LLVM,
) -> None:
    """Write generated cases to files.

    Each depends only on the options, and on its number. A file that this command did not write, or
    that was edited since, is never replaced.
    """
    if kind not in KINDS:
        raise unknown_name("kind", kind, KINDS)
    seed = secrets.randbits(30) if seed is None else seed
    _, suffix, write = KINDS[kind]

    def content(number: int) -> bytes:
        return to_bytes(write(RandomChoices(f"{seed} {kind} {number}"), llvm_version))

    paths = [out / f"{kind}-{number:05}.{suffix}" for number in range(count)]
    with reading(out):
        out.mkdir(parents=True, exist_ok=True)
    written = _Written(out)
    for number, path in enumerate(paths):
        with reading(path):
            if os.path.lexists(path):
                held = path.read_bytes()
                if not written.has(held) and held != content(number):
                    raise UsageError("it is not as llconform wrote it; move it, or change --out")
    for number, path in enumerate(paths):
        written.add(text := content(number))
        with reading(path):
            write_whole(path, text)
    print(f"Wrote {count} {'file' if count == 1 else 'files'} to {out}, with --seed {seed}")
