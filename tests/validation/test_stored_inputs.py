"""Inputs as JSON: what they can hold, and how they shrink."""

import msgspec
import pytest

from llconform.cases.exec.values import (
    AnyInput,
    Buffer,
    Contents,
    Scenario,
    arguments_of,
    environment_of,
    fitted,
    input_comments,
    inputs_in_comments,
    shown,
    simpler_inputs,
    stored,
)
from llconform.reference.ir import execution
from llconform.reference.ir.execution import POISON, UNDEF, Environment, Reference
from llconform.reference.ir.model import I8, I32, PointerType, VectorType

PTR = PointerType()
LINKED = execution.Buffer(bytes(16), 8, ((8, Reference("object 1", 4)),), (0,), (1, 2))
RICH = (
    [(1, (POISON, (UNDEF, Reference("@a-1", -2)))), LINKED, Reference(1, 8)],
    Environment(
        seed=7,
        variables={"a-1": execution.Buffer(b"\1", 1)},
        objects={"object 1": execution.Buffer(b"abcdefgh", 4)},
        results=(5,),
        vscale=2,
    ),
)


def test_plain_inputs_keep_their_released_form():
    input = stored([42, (1, 2), execution.Buffer(b"\1\2", 4)], Environment())
    assert shown(input) == '["0x2a", ["0x1", "0x2"], {"bytes": "0102", "align": 4}]'


@pytest.mark.parametrize(
    ("arguments", "environment"), [RICH, ([POISON, (UNDEF, 3)], Environment()), ([], Environment())]
)
def test_every_kind_of_input_survives_json(arguments, environment):
    input = stored(arguments, environment)
    read = msgspec.json.decode(shown(input), type=AnyInput)
    assert (read, hash(read)) == (input, hash(input))
    assert (arguments_of(read), environment_of(read)) == (arguments, environment)


def test_comments_give_their_inputs_and_prose_gives_none():
    inputs = [stored(*RICH), ("0x1",)]
    text = f'; input: a buffer of 8 bytes\n; input: ["seven"]\n{input_comments(inputs)}'
    assert inputs_in_comments(text.replace("\n", "\r\n")) == inputs


def test_a_buffer_in_a_plain_array_keeps_its_poison():
    (input,) = inputs_in_comments('; input: [{"bytes": "00ff", "align": 1, "poison": [1]}]')
    assert arguments_of(input)[0].poison == (1,)


def test_shrinking_ends_and_never_leaves_a_pointer_without_its_object():
    input = stored(*RICH)
    for _ in range(100):
        simpler = list(simpler_inputs(input))
        for each in simpler:
            assert ("object 1+4" in shown(each)) <= ("object 1" in environment_of(each).objects)
        if not simpler:
            break
        input = simpler[0]
    assert not simpler
    assert "poison" not in shown(input)
    assert not environment_of(input).objects


@pytest.mark.parametrize(
    ("input", "parameters", "expected"),
    [
        (("0x1ff",), [I8, I32], ("0xff", "0x0")),
        (("poison",), [VectorType(I8, 2)], (("poison", "poison"),)),
        ((Buffer("00", 1),), [I8], None),
        (("0x0",), [PTR], None),
        ((Buffer("00", 1), "argument 0+1"), [PTR, PTR], (Buffer("00", 1), "argument 0+1")),
        (Scenario(("argument 1+0", Contents("00", 1)), seed=1), [PTR], None),
        (Scenario(("0x0", "0x5"), seed=1), [PTR], Scenario(("0x0",), seed=1)),
    ],
)
def test_fitting_an_input_to_new_parameters(input, parameters, expected):
    assert fitted(input, parameters) == expected
