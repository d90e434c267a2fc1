"""How many small mutants one core makes, sends through InstCombine and checks, as multiples of B.

B is the rate of `llvm-stress -size 100 | opt -passes=verify`. Both rates are by processor time,
LLVM's included. Give a folder, such as LLVM's tests of InstCombine, to measure its mutants too.
"""

import argparse
import gc
import os
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from itertools import count
from pathlib import Path

from campaign_speed import baseline

from llconform.adapters.implementation import Supervision
from llconform.adapters.launch import launch
from llconform.adapters.llvm.installs import Install, find_llvm
from llconform.cases.declaration import Support
from llconform.cases.seeds import Seed
from llconform.cases.transforms import PIPELINE, Transformation, Transformed
from llconform.strategies.choices import Choices, RandomChoices
from llconform.strategies.mutation import transformations
from llconform.strategies.mutation.bundles import PREFIX
from llconform.strategies.mutation.patterns import PATTERNS
from llconform.suites.requirement import Inconclusive, Mismatch
from llconform.suites.transforms.mutants import mutant_requirements
from llconform.workers.worker import _ALLOCATIONS_PER_COLLECTION

TARGET = 20
SMALL = ("integers", "floats", "vectors")
Make = Callable[[Choices, Support], Transformation | None]


def processor_time() -> float:
    """With that of the processes that have ended."""
    return sum(os.times()[:4])


def rate(llvm: Install, make: Make, seconds: float) -> float:
    functions = 0
    with closing(launch(llvm.spec, ["transforms"], Supervision(timeout=60))) as implementation:
        support, started = Support("transforms", implementation.declaration), processor_time()
        for number in count():
            if processor_time() - started > seconds:
                break
            case = make(RandomChoices(number), support)
            answer = case and implementation.ask_one(PIPELINE, case)
            if case and isinstance(answer, Transformed):
                with suppress(Inconclusive, Mismatch):
                    for requirement in mutant_requirements():
                        requirement.check(case, answer)
                    functions += sum(
                        x.name.startswith(PREFIX) for x in case.shared_module.functions
                    )
    return functions / (processor_time() - started)


def of_patterns(kind: str, choices: Choices, support: Support) -> Transformation:
    most = transformations.MOST_FUNCTIONS
    return transformations.bundle_of_patterns(choices, support, PATTERNS[kind], "instcombine", most)


def of_files(paths: list[Path], choices: Choices, support: Support) -> Transformation | None:
    seeds = [Seed(each.read_text(errors="replace")) for each in choices.several(paths, 8, 8)]
    return transformations.bundle_of_mutants(choices, support, seeds, ["instcombine"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    llvm, clock, started = find_llvm("22"), os.times().elapsed, processor_time()
    b = baseline(llvm, arguments.seconds / 2)
    b *= (os.times().elapsed - clock) / (processor_time() - started)
    print(f"B: {b:.1f} cases/s", flush=True)
    sources: dict[str, Make] = {kind: partial(of_patterns, kind) for kind in SMALL}
    if arguments.corpus:
        sources["corpus"] = partial(of_files, sorted(arguments.corpus.rglob("*.ll")))
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)  # As in a campaign's workers.
    rates = {}
    for name, make in sources.items():
        rates[name] = found = rate(llvm, make, arguments.seconds)
        print(f"{name}: {found:,.0f}/s = {found / b:.1f} B (target {TARGET})", flush=True)
    return min(rates.values()) < TARGET * b


if __name__ == "__main__":
    sys.exit(main())
