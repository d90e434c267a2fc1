"""Under Hypothesis, generators are as rich as with the PRNG, always valid, and shrink by parts."""

from random import Random

import pytest
from hypothesis import HealthCheck, Phase, find, given, settings
from hypothesis.control import BuildContext
from hypothesis.internal.conjecture.data import ConjectureData

from llconform.reference.ir.printer import print_module
from llconform.reference.ir.verifier import verify
from llconform.strategies import ir
from llconform.strategies.choices import Weighted, strategy
from llconform.strategies.programs import Options, programs

QUICK = settings(
    database=None,
    deadline=None,
    derandomize=True,
    phases=[Phase.generate, Phase.shrink],
    suppress_health_check=list(HealthCheck),
)


def drawn(examples, data):
    with BuildContext(data, wrapped_test=drawn):
        return data.draw(examples)


def size(module):
    return sum(1 for _ in module.instructions())


def test_a_part_survives_the_deletion_of_all_around_it():
    """The number of choices in a row depends on the features, and on the rows before it."""

    def generate(choices):
        features = choices.subset("bcdef")
        table = Weighted((int(name in ("a", *features)), name) for name in "abcdef")
        return [
            (choices.weighted(table), [choices.below(1000) for _ in range(done + len(features))])
            for done in choices.repeat(0, 8)
        ]

    found = find(strategy(generate), lambda rows: "e" in dict(rows), settings=QUICK)
    assert found == [("e", [0])]


@pytest.mark.parametrize(
    ("examples", "module_of", "lines"),
    [
        (
            ir.modules(max_size=6, features=["branch", "phi", "integer-arithmetic"]),
            lambda module: module,
            12,
        ),
        (programs(Options(max_statements=4, max_blocks=3, inputs=1)), lambda it: it.module, 12),
    ],
)
def test_examples_stay_valid_and_become_small(examples, module_of, lines):
    def shifts(example):
        assert verify(module_of(example)) == []
        return " shl " in print_module(module_of(example))

    found = module_of(find(examples, shifts, settings=QUICK))
    assert len(print_module(found).strip().splitlines()) <= lines


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_sequence_gives_a_valid_module(seed):
    random, examples = Random(seed), ir.modules(min_size=8, features=ir.FEATURES)
    data = ConjectureData(random=random)
    text = print_module(drawn(examples, data))
    assert print_module(drawn(examples, ConjectureData.for_choices(data.choices))) == text
    for _ in range(8):
        tokens = [
            random.choice((0, 1, 2, 50)) if random.random() < 0.01 else each
            for each in data.choices[2:]
        ]
        module = drawn(
            examples, ConjectureData.for_choices([*data.choices[:2], *tokens, *[1] * 99])
        )
        assert verify(module) == [] and size(module) <= 40


def test_a_module_too_large_to_record_has_its_size_and_is_replayed():
    examples = ir.modules(min_size=400, max_size=400, require=["icmp"])
    data = ConjectureData(random=Random(1))
    module = drawn(examples, data)
    assert size(module) == 400 and verify(module) == []
    again = drawn(examples, ConjectureData.for_choices(data.choices))
    assert print_module(again) == print_module(module)


def test_required_features_that_few_attempts_have_pass_the_health_checks():
    @settings(max_examples=12, database=None, deadline=None, derandomize=True)
    @given(ir.modules(max_size=8, require=["cmpxchg", "alias"]))
    def has_them(module):
        assert module.aliases and " cmpxchg " in print_module(module)

    has_them()


def test_new_examples_are_varied_and_of_full_size():
    modules = []
    settings(QUICK, max_examples=20)(given(ir.modules())(lambda it: modules.append(it)))()
    assert len(set(map(print_module, modules))) >= 16 and max(map(size, modules)) >= 30
