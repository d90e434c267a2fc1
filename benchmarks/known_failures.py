"""Whether known-failure files hold on fresh seeds, and still let a second defect fail the run.

young      an implementation with 15 unknown keywords and 30 missing rules
second     for a sample of planted faults, another of the same suite behind its file
libraries  the files of the bundled libraries
"""

import argparse
import os
import random
import subprocess
import sys
import tomllib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from llconform.adapters.implementation import Supervision
from llconform.adapters.in_process import InProcess
from llconform.commands.write_known import entry_for
from llconform.corpus.known import KnownFailure
from llconform.engine.runner import Runner
from llconform.settings import Settings
from llconform.suites.catalogue import by_family, requirements_of
from llconform.suites.requirement import Requirement
from llconform.triage.extents import pooled, to_record, with_growth
from llconform.triage.ledger import merged

REPOSITORY = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(REPOSITORY / "tests"))

from planted import SUITES_WITH_FAULTS, Pair, faults_of  # noqa: E402
from young import gaps  # noqa: E402


def certify(folder: str, *arguments: object, **environment: str) -> int:
    """Each run has an output folder of its own, so that none learns from an earlier report."""
    with TemporaryDirectory() as out:
        command = [sys.executable, "-m", "llconform", "certify", *map(str, arguments), "--out", out]
        env = os.environ | environment | {"PYTHONPATH": str(REPOSITORY / "tests")}
        run = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if run.returncode and "--show" in sys.argv and "--write-known" not in arguments:
        print(run.stdout, run.stderr, flush=True)
    return run.returncode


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
    with ProcessPoolExecutor() as pool:
        results = Counter(pool.map(partial(_behind, seed), pairs))
    print(dict(results))
    return results["caught"] >= 0.95 * count


def _behind(seed: int, pair: tuple[str, str, str]) -> str:
    """The second is caught only by a family that passes with the first fault alone.

    It runs in this process and stops at that family. The file is written from one seed.
    """
    suite, first, other = pair
    families = by_family(requirements_of([suite])).values()

    def runner(which: str, seed: int, known: list[KnownFailure]) -> Runner:
        os.environ["PAIR"] = f"{suite} {first} {other} {which}"
        settings = Settings(implementation="py:planted:Pair", suites=(suite,), seed=seed)
        return Runner(InProcess(Pair(), Supervision(timeout=3)), settings, known)

    def fails(run: Runner, family: list[Requirement[Any, Any]]) -> bool:
        result = run.family(family)
        measured = ((e, result.observations.extents_of(e.cause)) for e in run.triage.excuses)
        findings = with_growth(result.findings, measured)
        return bool(run.stale(family)) or not all(each.is_known for each in findings)

    results = list(map(runner("alone", seed, []).family, families))
    known = []
    for finding in merged(each for result in results for each in result.findings):
        extents = pooled(result.observations.extents_of(finding.cause) for result in results)
        known.append(entry_for(finding, to_record(extents, finding.requirement, True)))
    both, alone = runner("both", seed + 1000, known), runner("alone", seed + 1000, known)
    verdict = (
        "caught" if any(fails(both, f) and not fails(alone, f) for f in families) else "hidden"
    )
    print(f"{suite}: {other} behind {first} ({len(known)} entries): {verdict}", flush=True)
    return verdict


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
    parser.add_argument("--show", action="store_true", help="the output of each run that fails")
    arguments = parser.parse_args()
    measure, count = parts[arguments.part]
    with TemporaryDirectory() as folder:
        return not measure(folder, arguments.seed, arguments.count or count)


if __name__ == "__main__":
    sys.exit(main())
