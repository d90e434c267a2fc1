"""Whether known-failure files hold on fresh seeds, and still let a second defect fail the run.

young      an implementation with 15 unknown keywords and 30 missing rules
second     for a sample of planted faults, another of the same suite behind its file
libraries  the files of the bundled libraries
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

REPOSITORY = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(REPOSITORY / "tests"))

from planted import SUITES_WITH_FAULTS, faults_of  # noqa: E402
from young import gaps  # noqa: E402


def failing(folder: str, *arguments: object, **environment: str) -> tuple[int, list[str]]:
    """The status, and a requirement for each finding that is not known.

    Each run has an output folder of its own, so that none learns from an earlier report.
    """
    with TemporaryDirectory() as out:
        command = [sys.executable, "-m", "llconform", "certify", *map(str, arguments), "--out", out]
        env = os.environ | environment | {"PYTHONPATH": str(REPOSITORY / "tests")}
        run = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        if run.returncode not in (0, 1):
            print(run.stdout[-1500:], run.stderr[-1500:], flush=True)
            return run.returncode, []
        findings = json.loads(Path(out, "report.json").read_text())["findings"]
    new = [each for each in findings if each["outcome"] != "known"]
    if "--show" in sys.argv and "--write-known" not in arguments:
        print(*(f"    {f['signature']} {f['growth'][:150]}\n" for f in new), sep="", end="")
    return run.returncode, [each["requirement"] for each in new]


def certify(folder: str, *arguments: object, **environment: str) -> int:
    return failing(folder, *arguments, **environment)[0]


def young(folder: str, seed: int, count: int) -> bool:
    def run(keywords: int, rules: int, *arguments: object) -> int:
        lacking = " ".join(gap for group in gaps(seed, keywords, rules) for gap in group)
        return certify(folder, "py:young:Young", *arguments, YOUNG=lacking)

    run(15, 30, "--seed", seed, "--write-known", "young.toml")
    entries = tomllib.loads(Path(folder, "young.toml").read_text())["failure"]
    per_gap = Counter(" ".join(each["features"]) or each["at_fault"] for each in entries)
    strays = set(per_gap).difference(*gaps(seed, 15, 30))
    print(f"{len(entries)} entries, at most {max(per_gap.values())} for a gap; others: {strays}")
    known = "--known", "young.toml"
    held = sum(run(15, 30, "--seed", 1000 * n + seed, *known) == 0 for n in range(1, count + 1))
    more = [run(*counts, "--seed", seed, *known) for counts in ((16, 30), (15, 31))]
    print(f"it holds on {held} of {count} seeds; one more keyword, and rule, exit with {more}")
    return not strays and max(per_gap.values()) <= 2 and held == count and more == [1, 1]


def second(folder: str, seed: int, count: int) -> bool:
    draw = random.Random(seed)
    faults = [(suite, name) for suite in SUITES_WITH_FAULTS for name in faults_of(suite)]
    pairs = [
        (suite, first, draw.choice([name for name in faults_of(suite) if name != first]))
        for suite, first in draw.sample(faults, count)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = Counter(pool.map(lambda pair: _behind(folder, seed, *pair), pairs))
    print(dict(results))
    return results["caught"] >= 0.95 * count


def _behind(folder: str, seed: int, suite: str, first: str, other: str) -> str:
    """The second is caught only by a requirement that passes with the first fault alone."""
    known = Path(folder, f"{suite}-{first}.toml")
    common = "py:planted:Pair", "--suite", suite, "--jobs", 1
    alone, both = f"{suite} {first} {other} alone", f"{suite} {first} {other} both"
    certify(folder, *common, "--seed", seed, "--write-known", known, PAIR=alone)
    behind = *common, "--seed", seed + 1000, "--known", known
    status, ids = failing(folder, *behind, PAIR=both)
    result = {0: "hidden", 1: "the file does not hold"}.get(status, "no verdict")
    if any(certify(folder, *behind, "--only", id, PAIR=alone) == 0 for id in dict.fromkeys(ids)):
        result = "caught"
    print(f"{suite}: {other} behind {first}: {result}", flush=True)
    return result


def libraries(folder: str, seed: int, count: int) -> bool:
    statuses = []
    for known in sorted(REPOSITORY.glob("corpus/known/*.toml")):
        runs = [
            certify(folder, known.stem, "--seed", seed + n, "--known", known) for n in range(count)
        ]
        print(f"{known.stem}: {runs}", flush=True)
        statuses += runs
    return not any(statuses)


def main() -> int:
    parts = {"young": (young, 10), "second": (second, 40), "libraries": (libraries, 5)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, help="of seeds, or of faults")
    parser.add_argument(
        "--show", action="store_true", help="the findings that a file did not excuse"
    )
    arguments = parser.parse_args()
    measure, count = parts[arguments.part]
    with TemporaryDirectory() as folder:
        return not measure(folder, arguments.seed, arguments.count or count)


if __name__ == "__main__":
    sys.exit(main())
