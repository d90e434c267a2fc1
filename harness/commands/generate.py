"""`llconform generate`"""

import secrets
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from llconform.cases.case import NEWEST_LLVM, OLDEST_LLVM
from llconform.cases.stored import reading, write_whole
from llconform.cases.vocabularies import unknown_name
from llconform.commands import options
from llconform.reference.ir.model.values import to_bytes
from llconform.strategies.choices import RandomChoices
from llconform.strategies.kinds import KINDS

_KINDS_HELP = "\n".join(f"{name:<17}{kind.meaning}" for name, kind in KINDS.items())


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

    Each depends only on the options, and on its number.
    """
    if kind not in KINDS:
        raise unknown_name("kind", kind, KINDS)
    seed = secrets.randbits(30) if seed is None else seed
    _, suffix, write = KINDS[kind]
    with reading(out):
        out.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        text = write(RandomChoices(f"{seed} {kind} {number}"), llvm_version)
        path = out / f"{kind}-{number:05}.{suffix}"
        with reading(path):
            write_whole(path, to_bytes(text))
    print(f"Wrote {count} {'file' if count == 1 else 'files'} to {out}, with --seed {seed}")
