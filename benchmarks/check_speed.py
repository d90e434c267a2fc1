"""How `llconform check` compares with `opt -S` in time, and how it scales. Needs clang and opt."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from llconform.adapters.llvm.installs import Install, find_llvm

#: For 10 MB of a compiler's output, where start-up no longer counts for much.
MOST_TIMES_SLOWER = 7
MOST_MEGABYTES = 1000
#: What ten times the input may cost.
MOST_GROWTH = 13
BLOCKS_PER_MEGABYTE = 17_000

C_FUNCTION = """
struct node# { struct node# *next; double weight; int keys[#%7 + 1]; };
static const char *label#(int key) { return key > # ? "high #" : "low #"; }
extern int report(const char *, ...);
double walk#(struct node# *node, int wanted) {
  double total = 0;
  for (; node; node = node->next)
    for (int i = 0; i <= #%7; i++)
      switch (node->keys[i] ^ wanted) {
      case 0: total += node->weight * #.5; break;
      case # + 1: return report(label#(i), total);
      default: wanted = wanted * 31 + (i << 2);
      }
  return total;
}
"""


def compiled(llvm: Install, flags: list[str], megabytes: float, path: Path) -> None:
    def compile_functions(count: int) -> None:
        source = "".join(C_FUNCTION.replace("#", str(number)) for number in range(count))
        command = [llvm.tool("clang"), "-xc", "-S", "-emit-llvm", *flags, "-o", path, "-"]
        subprocess.run(command, input=source, text=True, check=True)

    compile_functions(100)
    compile_functions(round(100 * megabytes * 1e6 / path.stat().st_size))


def chain(blocks: int, path: Path) -> None:
    steps = (
        f"b{n}:\n  %v{n + 1} = add i32 %v{n}, 1\n  br label %b{n + 1}\n" for n in range(blocks)
    )
    body = f"{''.join(steps)}b{blocks}:\n  ret i32 %v{blocks}\n"
    path.write_text(f"define i32 @chain(i32 %v0) {{\n{body}}}\n")


def cost(command: list[str | Path], runs: int) -> tuple[float, float]:
    """The least CPU time in seconds, and the peak memory in megabytes."""
    costs = []
    for _ in range(runs):
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: {' '.join(map(str, command))}")
        costs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(costs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--input", default="", help="only inputs whose name contains this")
    arguments = parser.parse_args()
    runs = arguments.runs
    llvm = find_llvm("22")
    # Each makes a file of so many megabytes.
    inputs: dict[str, Callable[[int, Path], None]] = {
        "clang -O0": partial(compiled, llvm, ["-O0"]),
        "clang -O0 -g": partial(compiled, llvm, ["-O0", "-g"]),
        "clang -O1 -g": partial(compiled, llvm, ["-O1", "-g"]),
        "block chain": lambda size, path: chain(BLOCKS_PER_MEGABYTE * size, path),
    }
    check: list[str | Path] = [sys.executable, "-m", "llconform", "check", "--json"]
    met = True
    heading = f"{'input':14}{'MB':>6}{'opt -S':>9}{'check':>9}{'ratio':>7}{'no text':>9}"
    print(f"{heading}{'memory':>9}{'growth':>8}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.ll")
        path.touch()
        startup, _ = cost([*check, path], runs + 1)  # The first run may have to make the tables.
        for name, make in inputs.items():
            if arguments.input not in name:
                continue
            net_seconds = []
            for size in (1, 10):
                make(size, path)
                opt_seconds, _ = cost([llvm.tool("opt"), "-S", path], runs)
                seconds, memory = cost([*check, path], runs)
                unprinted = cost([*check[:-1], path], runs)[0] / opt_seconds
                net_seconds.append(seconds - startup)
                megabytes = path.stat().st_size / 1e6
                ratio, growth = seconds / opt_seconds, net_seconds[-1] / net_seconds[0]
                met &= ratio <= MOST_TIMES_SLOWER or size == 1 or not name.startswith("clang")
                met &= memory < MOST_MEGABYTES and growth <= MOST_GROWTH
                print(
                    f"{name:14}{megabytes:6.1f}{opt_seconds:8.2f}s{seconds:8.2f}s{ratio:7.1f}"
                    f"{unprinted:9.1f}{memory:6.0f} MB{growth:8.1f}",
                    flush=True,
                )
    print(f"Growth leaves out {startup:.2f}s of starting up. Targets {'met' if met else 'MISSED'}.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
