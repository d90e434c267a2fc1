"""The verdicts of `llconform check` on mutated modules, compared with real LLVM's.

The driver is asked about each, since it is quick. `opt` decides those on which they differ.
"""

import argparse
import re
import resource
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from subprocess import TimeoutExpired

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from input_laws import sample_texts
from ir.comparison import run_opt
from ir.mutation import mutant, tokens_of

from llconform.adapters.implementation import Supervision
from llconform.adapters.launch import launch
from llconform.adapters.llvm.installs import find_llvm
from llconform.cases import verify
from llconform.cases.outcomes import NoAnswer
from llconform.reference.ir.checking import Acceptance, Checked, check_text

MEMORY = 2 << 30
#: For one module. Some make LLVM loop for ever.
SECONDS = 2
#: The share that is kept of the mutants that the grammar refuses, which most are.
UNGRAMMATICAL = 0.1


def mutants(version: int, random: Random) -> Iterator[tuple[str, Checked]]:
    seeds = [tokens_of(text.decode()) for text in sample_texts(version) if text.isascii()]
    seeds = [tokens for tokens in seeds if tokens]
    vocabulary = sorted({token for tokens in seeds for token in tokens})
    seen = set()
    while True:
        text = mutant(random.choice(seeds), vocabulary, random)
        if text not in seen:
            seen.add(text)
            checked = check_text(text, version)
            if not checked.message.startswith("unexpected") or random.random() < UNGRAMMATICAL:
                yield text, checked


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llvm", type=int, default=22)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    llvm, tally = find_llvm(str(options.llvm)), Counter[str]()
    with launch(f"llvm:{options.llvm}", ["verify"], Supervision(timeout=SECONDS)) as driver:
        for text, checked in islice(mutants(options.llvm, Random(options.seed)), options.count):
            if checked.verdict is Acceptance.UNSUPPORTED:
                tally["unsupported"] += 1
                continue
            is_valid = checked.verdict is Acceptance.VALID
            case = verify.MODULE.case_type(text=text, llvm_version=options.llvm)
            answer = driver.ask_one(verify.MODULE, case)
            if isinstance(answer, NoAnswer) or answer.valid != is_valid:
                try:
                    run = run_opt(llvm, text.encode(), SECONDS)
                except TimeoutExpired:
                    print(f"hangs opt\t{text}", flush=True)
                    tally["hang opt"] += 1
                    continue
                if run.returncode < 0 and b"LLVM ERROR" not in run.stderr:
                    tally["crash opt"] += 1
                    continue
                if (run.returncode == 0) != is_valid:
                    said = re.sub(r".*error: ", "", run.stderr.decode(errors="replace"))
                    reason = (checked.message if not is_valid else said).partition("\n")[0]
                    print(f"called {checked.verdict}: {reason}\t{text}", flush=True)
                    tally[f"wrongly called {checked.verdict}"] += 1
                    continue
            tally[f"{checked.verdict} for both"] += 1
    print(", ".join(f"{count:,} {what}" for what, count in tally.most_common()))
    return int(any(what.startswith("wrongly") for what in tally))


if __name__ == "__main__":
    sys.exit(main())
