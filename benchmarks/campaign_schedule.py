"""Whether the adaptive schedule finds planted faults sooner than an even split does.

When one run first meets a fault is mostly luck, so this takes the mean over all luck instead. Each
schedule shares out a campaign over all suites, seeing the behaviours of the real cases, on a clock
that runs at the pace of LLVM 22. A fault is still unfound after `n` cases of a family with the
chance `(1 - p) ** n`, where `p` is measured on other cases. The even split gives each suite the
same time, and each of a suite's families the same time.
"""

import argparse
import statistics
import sys
from collections import defaultdict
from pathlib import Path

import msgspec
from fault_rates import Rates, measure

from llconform.adapters.launch import launch
from llconform.campaign.schedule import Arm, Schedule, Slice
from llconform.cases.declaration import Support
from llconform.cases.vocabularies import suite_of
from llconform.engine.feature_coverage import FeatureCoverage
from llconform.engine.sources import nth_case
from llconform.settings import Settings
from llconform.suites.catalogue import by_family

SETTINGS = Settings(implementation="llvm:22", seed=0)
FAMILIES = {family.name: family for family in by_family(SETTINGS.requirements())}


class Novelty:
    """Counts the new behaviours of each slice, as a campaign's record does."""

    def __init__(self, seed: int) -> None:
        with launch(SETTINGS.implementation, SETTINGS.suites, SETTINGS.supervision) as llvm:
            self._supports = {suite: Support(suite, llvm.declaration) for suite in SETTINGS.suites}
        self._seed = seed
        self._seen: dict[str, FeatureCoverage] = defaultdict(FeatureCoverage)

    def of(self, cases: Slice) -> int:
        family, met = FAMILIES[cases.arm.family], FeatureCoverage()
        suite = suite_of(family.name)
        for index in range(cases.start, cases.stop):
            case = nth_case(family, self._supports[suite], self._seed, index)
            met.observe(case.size(), list(case.census()))
        return self._seen[suite].absorb(met.stored())


def mean_waits(
    rates: Rates, weights: dict[str, float], novelty: Novelty | None, limit: float
) -> dict[str, float]:
    """By fault, the mean seconds until it is met, or else until the campaign ends."""
    schedule = Schedule([Arm(name) for name in weights], weights, adaptive=novelty is not None)
    unfound = {fault: 1.0 for fault, chances in rates.chances.items() if chances}
    waits, clock = dict.fromkeys(unfound, 0.0), 0.0
    while clock < limit:
        cases = schedule.next(limit - clock)
        family, count = cases.arm.family, cases.stop - cases.start
        seconds = count * rates.seconds_per_case[family]
        schedule.finish(cases, seconds, novelty.of(cases) if novelty else 0, restarts=0)
        clock += seconds
        for fault in unfound:
            waits[fault] += unfound[fault] * seconds
            unfound[fault] *= (1 - rates.chances[fault].get(family, 0.0)) ** count
    return waits


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rates", type=Path, help="measured and stored here, unless it exists")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=200, help="of the campaign")
    parser.add_argument("--seconds-per-fault", type=float, default=3, help="to measure its rates")
    arguments = parser.parse_args()
    if not arguments.rates.exists():
        measured = measure(arguments.seed, arguments.seconds_per_fault)
        arguments.rates.write_bytes(msgspec.json.encode(measured))
    rates = msgspec.json.decode(arguments.rates.read_bytes(), type=Rates)
    weights = {name: FAMILIES[name].weight for name in rates.seconds_per_case}
    even = mean_waits(rates, dict.fromkeys(weights, 1.0), None, arguments.seconds)
    fixed = mean_waits(rates, weights, None, arguments.seconds)
    adaptive = mean_waits(rates, weights, Novelty(arguments.seed + 1), arguments.seconds)
    print(f"{len(even)} of {len(rates.chances)} faults were met often enough to have a rate")
    for name, waits in ("even", even), ("fixed weights", fixed), ("adaptive", adaptive):
        mean, typical = statistics.mean(waits.values()), statistics.geometric_mean(waits.values())
        sooner = sum(waits[fault] < even[fault] for fault in even)
        print(f"{name}: mean {mean:.1f} s, geometric mean {typical:.1f} s; {sooner} faults sooner")
    return sum(adaptive.values()) >= sum(even.values())


if __name__ == "__main__":
    sys.exit(main())
