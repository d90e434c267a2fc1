"""Whether LLVM and the reference agree on many generated modules.

LLVM must accept each module and print it back byte for byte as the reference printed it. Every
tenth is also verified and read back by the reference, which takes five times as long.
"""

import argparse
import sys
import time
from itertools import islice
from pathlib import Path

from llconform.adapters.launch import launch
from llconform.cases.text import REPRINT, Reprinted, Source
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.reader import read_module
from llconform.reference.ir.verifier import verify
from llconform.strategies.choices import RandomChoices
from llconform.strategies.ir import generate_module

BATCH = 100
READ_BACK_EVERY = 10


def checked_case(seed: int, number: int, version: int, sizes: list[int]) -> tuple[Source, str]:
    """The case, and what the reference finds wrong with it."""
    choices = RandomChoices(f"{seed} {number}")
    module = generate_module(choices, min_size=sizes[0], max_size=sizes[1], version=version)
    source = Source.of(module, version)
    if number % READ_BACK_EVERY:
        return source, ""
    if violations := verify(module, version):
        return source, f"the reference rejects it: {violations[0].rule}"
    if print_module(read_module(source.text, version), version) != source.text:
        return source, "the reference reads it as another module"
    return source, ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--llvm", type=int, default=22)
    parser.add_argument("--sizes", type=int, nargs=2, default=[80, 136], help="in instructions")
    parser.add_argument("--out", type=Path, default=Path("llconform-out"), help="for disagreements")
    arguments = parser.parse_args()
    started, disagreements, instructions = time.process_time(), 0, 0
    numbers = iter(range(arguments.count))
    with launch(f"llvm:{arguments.llvm}", ["text"]) as llvm:
        while batch := list(islice(numbers, BATCH)):
            checked = [
                checked_case(arguments.seed, number, arguments.llvm, arguments.sizes)
                for number in batch
            ]
            answers = llvm.ask(REPRINT, [source for source, _ in checked])
            for number, (source, problem), answer in zip(batch, checked, answers, strict=True):
                instructions += source.size()
                if answer != Reprinted(source.text):
                    problem = "LLVM does not print it back"
                if problem:
                    disagreements += 1
                    arguments.out.mkdir(parents=True, exist_ok=True)
                    path = arguments.out / f"module-{number}.ll"
                    path.write_text(source.text)
                    print(f"{path}: {problem}", flush=True)
            if (done := batch[-1] + 1) % 5000 == 0:
                print(f"{done} done", file=sys.stderr)
    print(
        f"{arguments.count} modules of {instructions / max(arguments.count, 1):.0f} instructions "
        f"on average, {disagreements} disagreements, {time.process_time() - started:.0f} s of CPU"
    )
    return disagreements > 0


if __name__ == "__main__":
    sys.exit(main())
