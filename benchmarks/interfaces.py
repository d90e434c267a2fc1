"""The processor time of each command, strategy and kind of adapter, on small and large inputs."""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import HealthCheck, given, settings
from hypothesis.strategies import SearchStrategy

from llconform.reference.graph import DominatorTree
from llconform.reference.ir.execution import run
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.reader import read_module
from llconform.reference.ir.verifier import verify
from llconform.strategies.cfg import generate_graph
from llconform.strategies.choices import RandomChoices
from llconform.strategies.ir import generate_module

REPOSITORY = Path(__file__).resolve().parent.parent
EXAMPLES = 100
SEED = random.randrange(1 << 30)
ARGUMENTS = {"transformations": ["instcombine"]}
#: In order, since the later ones use what the earlier ones wrote.
COMMANDS = """
--version
list
schema
generate module --count 1 --out one
generate module --count 1000 --out many
generate program --count 100 --out programs
check one
check many
validate {examples}/accumulator.ll --impl llvm:22 --passes instcombine
validate programs --impl llvm:22 --passes instcombine
reduce {examples}/accumulator.ll --impl llvm:22 --passes tailcallelim
certify reference --only cfg.dominators --out out
certify llvm:22 --only cfg.dominators --out out
certify py:adapter:Dominance --out out
certify 'exec:node {examples}/javascript/adapter.mjs' --out out
fuzz llvm:22 --suite cfg --for 1s --out campaign
golden verify llvm:22 --suite cfg
"""
LOOP = """
define i32 @main(i32 %n) {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
"""


def seconds(work: Callable[[], object]) -> float:
    """Its children's included."""
    before, own = os.times(), time.process_time()
    work()
    after = os.times()
    return time.process_time() - own + sum(after[2:4]) - sum(before[2:4])


def commands() -> Iterator[tuple[str, float]]:
    examples = REPOSITORY / "examples"
    lines = [f"llconform {line}" for line in COMMANDS.strip().splitlines()]
    lines += [f"pytest -q --pyargs llconform.suites -k {each}" for each in ("dominators", "cfg")]
    with TemporaryDirectory() as folder:
        shutil.copy(examples / "python/adapter.py", folder)
        for line in filter(lambda each: "node" not in each or shutil.which("node"), lines):
            command = f"{sys.executable} -m {line.format(examples=examples)}"

            def perform(command: str = command) -> None:
                done = subprocess.run(command, shell=True, cwd=folder, capture_output=True)
                if done.returncode > 1:
                    print(f"status {done.returncode}: {done.stderr.decode()[-300:]}")

            yield line.format(examples="examples"), seconds(perform)


def strategies() -> Iterator[tuple[str, float]]:
    """Those of docs/api.md, in a test that does nothing."""
    rows = re.findall(r"\| `(strategies[\w.]*)` \| (.*)", (REPOSITORY / "docs/api.md").read_text())
    quick = settings(
        max_examples=EXAMPLES, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    for module, names in rows:
        for name in re.findall(r"`(\w+)\(\)`", names):
            make = getattr(import_module(f"llconform.{module}"), name, None)
            returned = str(getattr(make, "__annotations__", {}).get("return"))
            if make and "SearchStrategy" in returned and name != "strategy":
                drawn: SearchStrategy[object] = make(*ARGUMENTS.get(name, ()))
                test = quick(given(drawn)(lambda _: None))
                yield f"{EXAMPLES} of {module}.{name}()", seconds(test)


def _calls(size: int) -> dict[str, Callable[[], object]]:
    choices, loop = RandomChoices(SEED), read_module(LOOP)
    new_module = partial(generate_module, choices, min_size=size, max_size=size)
    new_graph = partial(generate_graph, choices, min_blocks=size, max_blocks=size)
    module, graph = new_module(), new_graph()
    text = print_module(module)
    return {
        "generate_module": new_module,
        "print_module": partial(print_module, module),
        "read_module": partial(read_module, text),
        "verify": partial(verify, module),
        "generate_graph": new_graph,
        "DominatorTree": partial(DominatorTree, graph),
        "run": partial(run, loop, "main", [size], fuel=10 * size),
    }


def functions() -> Iterator[tuple[str, float]]:
    for size in (100, 10_000, 100_000):
        for name, call in _calls(size).items():
            yield f"{name} of size {size:,}", seconds(call)


def main() -> None:
    parts = {each.__name__: each for each in (commands, strategies, functions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=parts)
    for part in parser.parse_args().part or parts:
        for name, cost in parts[part]():
            print(f"{cost:8.3f} s  {name}", flush=True)


if __name__ == "__main__":
    main()
