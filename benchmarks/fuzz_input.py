"""Coverage-guided fuzzing of what the kit itself reads. Needs the `atheris` extra.

It goes on after a fault, and keeps the shortest input for each place that raised. A hang or 2 GB of
memory ends it.
"""

import argparse
import os
import sys
import traceback
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import NamedTuple

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

with atheris.instrument_imports(
    include=["llconform.reference.ir", "llconform.adapters.protocol", "llconform.cases"]
):
    import input_laws as laws
    from ir.mutation import mutant, tokens_of

VERSIONS = (22, 14, 19, 16, 13)
LONGEST_INPUT = 4096
#: The share of mutations that edit tokens. Edits of bytes seldom get past a parser.
TOKEN_EDITS = 0.8


class Target(NamedTuple):
    """The first byte of an input picks the version or the operation, and the rest is the text."""

    law: Callable[[int, bytes], object]
    samples: Callable[[], list[tuple[int, bytes]]]


def decode(pick: int, line: bytes) -> None:
    laws.reply_is_garbled_or_typed(line, laws.OPERATIONS[pick % len(laws.OPERATIONS)])
    laws.greeting_is_garbled_or_usable(line)


TARGETS = {
    "reader": Target(
        lambda pick, text: laws.text_gets_a_verdict(text, VERSIONS[pick % len(VERSIONS)]),
        lambda: [(pick, text) for pick in (0, 1) for text in laws.sample_texts(VERSIONS[pick])],
    ),
    "layout": Target(
        lambda pick, text: laws.layout_is_refused_or_usable(text, 13 + pick % 10),
        lambda: [(pick, text) for pick in range(10) for text in laws.LAYOUTS],
    ),
    "protocol": Target(
        decode,
        lambda: [
            (0, laws.GREETING),
            *((laws.OPERATIONS.index(asked), line) for line, asked in laws.sample_replies()),
        ],
    ),
}


def keep_fault(error: Exception, data: bytes, folder: Path) -> None:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    name = f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
    if isinstance(error, AssertionError):  # One law can be broken for many reasons.
        name += f"-{sha256(str(error)[:20].encode(errors='replace')).hexdigest()[:6]}"
    path = folder / name
    if not path.exists():
        print(f"FAULT {path}: {error!r}", flush=True)
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("llconform-out/input"))
    options = parser.parse_args()
    target = TARGETS[options.target]
    corpus, faults = (options.out / options.target / name for name in ("corpus", "faults"))
    for folder in (corpus, faults):
        folder.mkdir(parents=True, exist_ok=True)
    samples = target.samples()
    for number, (pick, text) in enumerate(samples):
        (corpus / f"sample-{number}").write_bytes(bytes([pick]) + text)
    vocabulary = sorted({each for _, text in samples for each in tokens_of(text.decode("latin-1"))})

    def run(data: bytes) -> None:
        try:
            target.law(data[0] if data else 0, data[1:])
        except Exception as error:
            keep_fault(error, data, faults)

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        random, tokens = Random(seed), tokens_of(data[1:].decode("latin-1"))
        if options.target != "reader" or not tokens or random.random() > TOKEN_EDITS:
            return atheris.Mutate(data, most)
        pick = random.randbytes(1) if random.random() < 0.1 else data[:1]
        return (pick + mutant(tokens, vocabulary, random).encode("latin-1"))[:most]

    flags = {
        "max_total_time": options.seconds,
        "seed": options.seed,
        "max_len": LONGEST_INPUT,
        "timeout": 20,
        "rss_limit_mb": 2000,
        "artifact_prefix": f"{faults}{os.sep}",
    }
    arguments = [sys.argv[0], str(corpus), *(f"-{name}={value}" for name, value in flags.items())]
    atheris.Setup(arguments, run, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
