from collections import Counter

import msgspec
import pytest

from llconform.campaign.schedule import Arm, Schedule
from llconform.engine.feature_coverage import FeatureCoverage
from llconform.settings import Settings
from llconform.workers.units import Plan, Search
from llconform.workers.worker import Worker

WEIGHTS = {"cfg.fruitful": 1.0, "cfg.barren": 1.0, "ppc.barren": 1.0}


def seconds_by_arm(adaptive):
    schedule = Schedule([Arm(name) for name in WEIGHTS], WEIGHTS, adaptive)
    spent = Counter()
    while spent.total() < 600:
        cases = schedule.next(seconds_left=100)
        seconds = (cases.stop - cases.start) / 1000
        schedule.finish(cases, seconds, 5 * cases.arm.family.endswith("fruitful"), restarts=0)
        spent[cases.arm.family] += seconds
    return spent


def test_time_follows_new_behaviour_and_starves_nothing():
    even, adapted = seconds_by_arm(adaptive=False), seconds_by_arm(adaptive=True)
    assert [even[name] for name in WEIGHTS] == pytest.approx([150, 150, 300], abs=3)
    assert adapted["cfg.fruitful"] > 2 * even["cfg.fruitful"]
    assert min(adapted.values()) > 30


def test_slow_cases_earn_more_time_but_hangs_do_not():
    quick, slow, hanging = (
        Arm("cfg.graphs", recent_behaviours=9, recent_seconds=1, seconds_per_case=seconds).promise
        for seconds in (0.001, 0.02, 5.0)
    )
    assert quick < slow == hanging


def test_a_resumed_arm_repeats_only_what_was_unfinished():
    arm, weights = Arm("cfg.graphs"), {"cfg.graphs": 1.0}
    schedule = Schedule([arm], weights)
    first, lost, third = (schedule.next(100) for _ in range(3))
    for done in (first, third):
        schedule.finish(done, 0.1, 0, 0)
    resumed = Schedule([msgspec.json.decode(msgspec.json.encode(arm), type=Arm)], weights)
    assert [resumed.next(100).start for _ in range(2)] == [lost.start, third.stop]


def test_cases_do_not_depend_on_how_they_are_divided():
    from importlib.metadata import version

    plan = Plan(Settings(suites=("cfg",), seed=3), None, (), version("llconform"))
    whole = Worker(plan).perform(Search("cfg.graphs", 0, 60, [])).result
    parts = [Worker(plan).perform(Search("cfg.graphs", n, n + 20, [])).result for n in (40, 0, 20)]
    assert whole.total_size == sum(part.total_size for part in parts)
    assert whole.census == sum((Counter(part.census) for part in parts), Counter())


def test_behaviours_are_pairs_of_things_in_one_case():
    seen, unit = FeatureCoverage(), FeatureCoverage()
    unit.observe(5, ["a", "b"])
    assert seen.absorb(unit.stored()) == 6  # a, b and the size: each alone, and three pairs
    unit.observe(6, ["b", "a"])
    assert seen.absorb(unit.stored()) == 0
    unit.observe(6, ["a", "c"])
    assert seen.absorb(unit.stored()) == 3
