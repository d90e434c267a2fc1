"""The executor against the Power ISA's own examples, and what the model refuses."""

import msgspec
import pytest

from llconform.cases.ppc import ANALYZE, INSERT, REVERSE, REWRITE, UPDATE
from llconform.reference.ppc.block import Instruction
from llconform.reference.ppc.conditions import CR_BITS, PREDICATES
from llconform.reference.ppc.execution import (
    Exit,
    State,
    Step,
    distinguishing_states,
    execute,
    step_of,
)


def run(terminators, set_bits=(), ctr=5, bits=64):
    state = State(sum(1 << CR_BITS.index(name) for name in set_bits), ctr)
    return execute([*map(step_of, terminators), Step("next")], state, bits)


@pytest.mark.parametrize("hint", ["", "-", "+"])
@pytest.mark.parametrize(
    ("if_set", "if_clear"), [("lt", "ge"), ("gt", "le"), ("eq", "ne"), ("un", "nu")]
)
def test_a_predicate_tests_one_bit_of_its_field(if_set, if_clear, hint):
    for bit in CR_BITS:
        for name, taken in ((if_set, bit == f"cr3{if_set}"), (if_clear, bit != f"cr3{if_set}")):
            branch = Instruction("BCC", PREDICATES[name + hint], "cr3", block=2)
            assert run([branch], [bit]) == Exit(2 if taken else "next", 5)


@pytest.mark.parametrize(
    ("opcode", "ctr", "bits", "outcome"),
    [
        ("BDNZ", 2, 32, Exit(2, 1)),
        ("BDNZ", 1, 32, Exit("next", 0)),
        ("BDNZ", 0, 32, Exit(2, 2**32 - 1)),
        ("BDZ8", 1, 64, Exit(2, 0)),
        ("BDZ8", 0, 64, Exit("next", 2**64 - 1)),
    ],
)
def test_ctr_is_decremented_and_then_tested(opcode, ctr, bits, outcome):
    assert run([Instruction(opcode, block=2)], ctr=ctr, bits=bits) == outcome


def test_the_first_terminator_that_is_taken_decides():
    terminators = [
        Instruction("BCLR", register="cr0lt"),
        Instruction("BCn", register="cr1eq", symbol="callee"),
        Instruction("BDZ", block=2),
        Instruction("BCTR"),
    ]
    assert run(terminators, ["cr0lt"]) == Exit("the caller", 5)
    assert run(terminators) == Exit("the symbol callee", 5)
    assert run(terminators, ["cr1eq"]) == Exit("the address in CTR", 4)


def test_telling_states_reach_every_way_out():
    terminators = [
        Instruction("BDZ", block=1),
        Instruction("BC", register="cr7un", block=2),
        Instruction("BDZ", block=3),
        Instruction("BCn", register="cr0lt", block=4),
    ]
    steps = [*map(step_of, terminators), Step(5)]
    assert {execute(steps, state, 64).destination for state in distinguishing_states(steps)} == {
        *range(1, 6)
    }


LONE_BRANCH = [{"opcode": "BDZ", "block": 2}]


@pytest.mark.parametrize(
    ("operation", "changes", "problem"),
    [
        (ANALYZE, {"layout": [0, 2]}, "layout must list"),
        (ANALYZE, {"successors": [1, 1]}, "listed twice"),
        (ANALYZE, {"successors": [-1]}, "not in the layout"),
        (ANALYZE, {"instructions": [{"opcode": "JMP"}]}, "unknown opcode"),
        (ANALYZE, {"instructions": [{"opcode": "B"}]}, "takes one target"),
        (ANALYZE, {"instructions": [{"opcode": "B", "symbol": "a b"}]}, "not an identifier"),
        (ANALYZE, {"instructions": [{"opcode": "BL", "block": 1}]}, "cannot name a block"),
        (ANALYZE, {"instructions": [{"opcode": "BCLR", "register": "cr0"}]}, "the register"),
        (ANALYZE, {"instructions": [{"opcode": "BCCLR", "predicate": 13}]}, "the predicate"),
        (REVERSE, {"condition": []}, "no reverse"),
        (REVERSE, {"condition": [1024, "cr0"]}, "not a PowerPC branch condition"),
        (INSERT, {"condition": [], "false_block": 1}, "needs a true block"),
        (UPDATE, {"instructions": [{"opcode": "BCTR"}]}, "understands"),
        (UPDATE, {"instructions": LONE_BRANCH, "previous": None}, "fallen through"),
        (REWRITE, {"instructions": LONE_BRANCH, "layout": [1, 2, 0]}, "to fall into"),
    ],
)
def test_a_case_outside_the_preconditions_is_refused(operation, changes, problem):
    with pytest.raises(msgspec.ValidationError, match=problem):
        msgspec.convert(msgspec.to_builtins(operation.example) | changes, operation.case_type)
