"""How well and how fast `validate` judges IR that the kit did not generate.

    python benchmarks/validation.py --speed
    python benchmarks/validation.py --refinement DIR --miscompilations DIR --pairs DIR \\
        --tests DIR --sample 300 --program a.c --program b.cpp

--refinement       files with @src and @tgt, whose first line says `right verdict: YES` or `NO`
--miscompilations  files whose comments say `passes:`, `broken in:` and `fixed in:`
--pairs            Alive2's tests, under `right/` and `wrong/`
--tests            LLVM's tests of passes, each with its RUN lines
--program          C or C++, which clang compiles for `default<O2>`

Each part prints its figures, its time, and every verdict that needs an explanation.
"""

import argparse
import json
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from llconform.adapters.llvm.installs import find_llvm, installed
from llconform.reference.ir.execution import Buffer, Environment
from llconform.reference.ir.model import Function
from llconform.reference.ir.reader import read_module
from llconform.strategies.inputs import Pair, compare

Line = dict[str, Any]

BODY = """(i32 %x, i32 %y) {
  %a = add nsw i32 %x, %y
  %b = mul i32 %a, 7
  %c = xor i32 %b, %x
  %d = lshr i32 %c, 3
  %e = icmp slt i32 %d, %y
  %f = select i1 %e, i32 %d, i32 %a
  %g = and i32 %f, 65535
  %h = sub nuw i32 70000, %g
  %i = udiv i32 %h, 5
  ret i32 %i
}
"""
SMALL_FILE = f"define i32 @src{BODY}define i32 @tgt{BODY.replace('nsw ', '')}"


def validate(*arguments: object) -> list[Line]:
    command = [sys.executable, "-m", "llconform", "validate", "--json", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if "Traceback" in done.stderr or done.returncode not in (0, 1, 3):
        print(f"  FAILED with status {done.returncode}: {done.stderr[-2000:]}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def worst(lines: Iterable[Line]) -> str:
    verdicts = {line["verdict"] for line in lines}
    return next((x for x in ("crash", "differs", "inconclusive") if x in verdicts), "refines")


def show(note: str, lines: Sequence[Line]) -> None:
    line = next(each for each in lines if each["verdict"] == worst(lines))
    message = line["message"].partition("\n")[0][:160]
    print(f"  {note}: {line['path']} @{line['function']} {line['verdict']}: {message}")


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime + time.process_time()


def speed(options: argparse.Namespace) -> None:
    source, target = read_module(SMALL_FILE).functions
    assert isinstance(source, Function)
    compare(Pair(source, target, 22))  # Imports are timed below, with the whole command.
    start = time.process_time()
    found = compare(Pair(source, target, 22), seed=1)
    seconds = time.process_time() - start
    print(f"  10 instructions: {found.decided:,} inputs, {found.decided / seconds:,.0f} a second")
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "small.ll")).write_text(SMALL_FILE)
        for form in ([], ["--impl", f"llvm:{options.llvm}", "--passes=instcombine"]):
            times = []
            for _ in range(5):
                start = time.monotonic()
                validate(file, *form)
                times.append(time.monotonic() - start)
            print(f"  validate small.ll {' '.join(form)}: {min(times):.2f} s, the best of five")


def refinement(options: argparse.Namespace) -> None:
    """A verdict is for the file's own input. Where it is NO, the search has to find one too."""
    files, right = sorted(options.refinement.glob("*.ll")), 0
    for file in files:
        text = file.read_text()
        heading = re.match(r"; right verdict: (.*); input: (.*); version: (\d+)", text)
        assert heading, file
        allowed, version = re.findall("YES|NO|INCONCLUSIVE", heading[1]), int(heading[3])
        module = read_module(text, version)
        source, target = module.get("src"), module.get("tgt")
        assert isinstance(source, Function) and isinstance(target, Function)
        arguments = eval(heading[2], {"Buffer": Buffer})
        found = Pair(source, target, version).comparison.judge(arguments, Environment(seed=1))
        verdicts = [found.verdict.name]
        if "NO" in allowed:
            lines = validate(file, "--llvm-version", version)
            verdicts += [{"differs": "NO", "refines": "YES"}.get(worst(lines), "INCONCLUSIVE")]
        right += set(verdicts) <= set(allowed)
        if not set(verdicts) <= set(allowed):
            print(f"  {file}: {verdicts} in place of {allowed}: {found.why}")
    print(f"  {right} of {len(files)} have their verdict")


def miscompilations(options: argparse.Namespace) -> None:
    versions = {each.version for each in installed()}
    counts: Counter[tuple[bool, bool]] = Counter()
    for file in sorted(options.miscompilations.glob("*.ll")):
        header = dict(re.findall(r"^; ([a-z ]+): (.*)", file.read_text(), re.MULTILINE))
        for is_broken, key in ((True, "broken in"), (False, "fixed in")):
            for version in sorted(versions.intersection(map(int, re.findall(r"\d+", header[key])))):
                lines = validate(file, f"--impl=llvm:{version}", f"--passes={header['passes']}")
                is_shown = worst(lines) in ("differs", "crash")
                counts[is_broken, is_shown] += 1
                if is_shown != is_broken:
                    show(f"{key} {version}", lines)
    for is_broken, label in ((True, "with the bug"), (False, "with the fix")):
        total = counts[is_broken, True] + counts[is_broken, False]
        print(f"  releases {label}: {counts[is_broken, True]} of {total} are reported")


def pairs(options: argparse.Namespace) -> None:
    for kind, expected in (("wrong", "differs"), ("right", "refines")):
        folder = options.pairs / kind
        by_file: dict[str, list[Line]] = defaultdict(list)
        lines = validate(*sorted(folder.rglob("*.srctgt.ll")), "--jobs", options.jobs)
        for source in sorted(folder.rglob("*.src.ll")):
            lines += validate(source, "--after", str(source).replace(".src.ll", ".tgt.ll"))
        for line in lines:
            by_file[line["path"]].append(line)
        for each in by_file.values():
            if worst(each) != expected and (options.verbose or worst(each) == "differs"):
                show(kind, each)
        counts = Counter(map(worst, by_file.values()))
        print(f"  {kind}: {counts[expected] / len(by_file):.1%} of {len(by_file)}, {dict(counts)}")


def tally(lines: Sequence[Line], *, verbose: bool) -> None:
    functions = [each for each in lines if each["function"] is not None]
    reasons: Counter[str] = Counter()
    for line in functions:
        is_internal_error = "internal error" in line["message"]
        if line["verdict"] in ("differs", "crash") or is_internal_error:
            show("to explain", [line])
        elif line["verdict"] == "inconclusive":
            reasons[re.sub(r"[@%][\w.$-]+|\d+", "_", line["message"])[:100]] += 1
    counts = Counter(each["verdict"] for each in functions)
    changed = [each for each in functions if each["message"] != "unchanged"]
    print(
        f"  {len(functions)} functions, {dict(counts)}; {len(lines) - len(functions)} files unread"
    )
    for label, among in (("all", functions), ("those not unchanged", changed)):
        decided = 1 - counts["inconclusive"] / max(1, len(among))
        print(f"  decided: {decided:.1%} of {label} ({len(among)})")
    for reason, count in reasons.most_common(40 if verbose else 5):
        print(f"  {count:6} inconclusive: {reason}")


def tests(options: argparse.Namespace) -> None:
    files = sorted(options.tests.rglob("*.ll"))
    files = random.Random(options.seed).sample(files, min(len(files), options.sample or len(files)))
    lines = validate(*files, f"--impl=llvm:{options.llvm}", "--jobs", options.jobs)
    print(f"  {len(files)} files, {len({each['path'] for each in lines})} answered")
    if options.keep:
        options.keep.write_text("".join(f"{json.dumps(each)}\n" for each in lines))
    tally(lines, verbose=options.verbose)


def program(options: argparse.Namespace) -> None:
    clang = find_llvm(str(options.llvm)).tool("clang")
    with tempfile.TemporaryDirectory() as folder:
        for source in options.program:
            file = Path(folder, f"{source.name}.ll")
            flags = ["-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-w"]
            subprocess.run([clang, *flags, source, "-o", file], check=True)
            print(f"  {source}: {len(file.read_text().splitlines())} lines of IR")
            lines = validate(file, f"--impl=llvm:{options.llvm}", "--passes=default<O2>")
            tally(lines, verbose=options.verbose)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--speed", action="store_true")
    for name in ("refinement", "miscompilations", "pairs", "tests"):
        parser.add_argument(f"--{name}", type=Path, metavar="DIR")
    parser.add_argument("--program", type=Path, action="append", metavar="FILE")
    parser.add_argument("--sample", type=int, help="how many of --tests; by default all")
    parser.add_argument("--seed", type=int, default=1, help="picks the sample")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="for the JSON lines of --tests")
    parser.add_argument("--llvm", type=int, default=22)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    parts: list[Callable[[argparse.Namespace], None]]
    parts = [speed, refinement, miscompilations, pairs, tests, program]
    for part in (each for each in parts if getattr(options, each.__name__)):
        print(part.__name__)
        wall, cpu = time.monotonic(), cpu_seconds()
        part(options)
        print(f"  took {time.monotonic() - wall:.0f} s, {cpu_seconds() - cpu:.0f} s of CPU")


if __name__ == "__main__":
    main()
