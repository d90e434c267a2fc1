"""Programs: what is refused, what the strategy and the state machine give, and how they shrink."""

from itertools import islice

import msgspec
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.stateful import run_state_machine_as_test
from planted import family_results, faults_of

from llconform.cases.bitvector import Program, Step
from llconform.cases.bitvector.program import FEATURES
from llconform.cases.declaration import Declaration, Support
from llconform.engine.sources import nth_case
from llconform.reduce.cases import reductions
from llconform.strategies.bitvector import programs
from llconform.strategies.bitvector.machine import BitVectorMachine
from llconform.suites.bitvector import suite
from llconform.suites.requirement import Profile
from llconform.triage.ledger import merged

BRIEF = settings(
    max_examples=15,
    deadline=None,
    database=None,
    derandomize=True,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


@pytest.mark.parametrize(
    "step",
    [
        {"op": "set", "a": 0},
        {"op": "set", "a": 0, "bit": 2**32},
        {"op": "set", "a": 2, "bit": 0},
        {"op": "count", "a": 0, "b": 1},
        {"op": "or", "a": 0, "b": 1},
        {"op": "equals", "a": 0, "b": 1, "changed": True},
        {"op": "count", "a": 0, "overload": 1},
        {"op": "set_run", "a": 0, "bit": 0, "count": 2, "stride": -1},
        {"op": "set_run", "a": 0, "bit": 0, "count": 2},
    ],
)
def test_a_malformed_step_is_refused(step):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert({"element_size": 128, "vectors": 2, "steps": [step]}, Program)


@BRIEF
@given(programs(max_steps=30, max_bit=999, element_sizes=[7], lacks=["aliased", "move"]))
def test_the_strategy_keeps_to_its_arguments(program):
    assert program.size() <= 30
    assert program.extents()["bit"] <= 999
    assert program.element_size == 7
    assert program.features().isdisjoint({"aliased", "move"})


@pytest.mark.parametrize(
    "arguments",
    [{"max_steps": 0}, {"max_bit": -1}, {"element_sizes": []}, {"lacks": ["x"]}, {"features": []}],
)
def test_the_strategy_refuses_impossible_arguments(arguments):
    with pytest.raises(ValueError):
        programs(**arguments)


@BRIEF
@given(programs(max_steps=20))
def test_reductions_survive_their_json_form(program):
    for simpler in islice(reductions(program), 100):
        assert msgspec.json.decode(msgspec.json.encode(simpler), type=Program) == simpler


@pytest.mark.parametrize(
    ("features", "limit"), [(["test"], 0), (["iterate", "or_assign"], 63), (FEATURES, 1000)]
)
def test_every_family_keeps_to_a_narrow_declaration(features, limit):
    declaration = Declaration(
        name="narrow",
        operations=("bitvector.run",),
        features=tuple(f"bitvector.{name}" for name in features),
        limits={"bitvector.bit": limit},
    )
    support = Support("bitvector", declaration)
    for requirement in suite.requirements.values():
        if requirement.needs <= support.features:
            family = requirement.family
            assert all(support.covers(nth_case(family, support, 0, n)) for n in range(5))
            for program in family.exhaustive(support, Profile.QUICK):
                assert program.features().isdisjoint(support.lacks)


def test_a_defect_gives_one_tiny_finding():
    fault = faults_of("bitvector")["r42612-iteration-misplaces-the-end-of-a-word"]
    families = islice(family_results(fault, "bitvector", seed=3), 6)
    [finding] = merged(finding for family in families for finding in family.findings)
    assert finding.signature.features == ("iterate",)
    assert finding.typed_case().steps == (Step("set", 0, bit=63), Step("iterate", 0))


def test_the_state_machine_accepts_the_reference():
    run_state_machine_as_test(BitVectorMachine, settings=settings(BRIEF, stateful_step_count=10))


def test_the_state_machine_tests_a_class_that_has_few_methods():
    class Forgetful:
        def __init__(self):
            self.bits = set()

        def set(self, bit):
            self.bits.add(bit)

        def test(self, bit):
            return bit in self.bits and bit % 64 != 63

    class Machine(BitVectorMachine):
        def new_vector(self, element_size):
            return Forgetful()

    with pytest.raises(AssertionError, match="but a set gives True"):
        run_state_machine_as_test(Machine, settings=settings(BRIEF, max_examples=100))


def test_the_state_machine_needs_set():
    class Machine(BitVectorMachine):
        def new_vector(self, element_size):
            return set()

    with pytest.raises(TypeError, match="no method `set`"):
        Machine()
