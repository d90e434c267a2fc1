"""What the suite assumes of PowerPC and of MIR, and LLVM's two deviations, confirmed with `llc`."""

import re
import subprocess

import pytest

from llconform.cases.ppc import ANALYZE, UPDATE
from llconform.cases.ppc.calls import AnalyzeCase
from llconform.reference.ppc.block import Instruction
from llconform.reference.ppc.conditions import PREDICATES
from llconform.reference.ppc.mir import TRIPLES, function_mir
from llconform.reference.ppc.opcodes import OPCODES
from llconform.strategies.choices import RandomChoices
from llconform.strategies.ppc.enumerations import EVERY_OPCODE
from llconform.strategies.ppc.generators import Generator


def llc(llvm, mir, *options, bits=64):
    command = [llvm.tool("llc"), "-x", "mir", f"-mtriple={TRIPLES[bits]}", "-o", "-", *options]
    return subprocess.run(command, input=mir, capture_output=True, text=True, timeout=60)


def after(llvm, mir, name):
    result = llc(llvm, mir, f"-run-pass={name}", "-verify-machineinstrs")
    assert result.returncode == 0, result.stderr
    return result.stdout.partition("\nbody:")[2]


def test_llc_reads_every_opcode(llvm):
    body = sorted(EVERY_OPCODE, key=lambda each: OPCODES[each.opcode].is_terminator)
    printed = after(llvm, function_mir(body, [1, 2, 3], range(4)), "none")
    assert all(re.search(rf"\b{name}\b", printed) for name in OPCODES)


def test_predicates_have_the_assemblers_names(llvm):
    branches = [Instruction("BCC", code, "cr1", block=2) for code in PREDICATES.values()]
    mir = function_mir(branches, [1, 2], range(3))
    assembly = llc(llvm, mir, "-start-after=ppc-branch-select").stdout
    assert re.findall(r"\tb(\S+)\s1, ", assembly) == list(PREDICATES)


@pytest.mark.parametrize("operation", [ANALYZE, UPDATE], ids=lambda operation: operation.name)
def test_valid_cases_pass_the_machine_verifier(newest_llvm, operation):
    generate = getattr(Generator(frozenset(), 64, valid=True), operation.name.removeprefix("ppc."))
    for seed in range(20):
        case = generate(RandomChoices(seed))
        result = llc(newest_llvm, case.show(), "-run-pass=none", bits=case.bits)
        assert result.returncode == 0, case.show() + result.stderr


def test_a_debug_instruction_after_a_terminator_is_invalid(newest_llvm):
    instructions = (Instruction("B", block=1), Instruction("DBG_VALUE"))
    case = AnalyzeCase(layout=(0, 1), successors=(1,), instructions=instructions)
    assert not case.is_valid_mir
    assert "after the first terminator" in llc(newest_llvm, case.show(), "-run-pass=none").stderr


RETURNS_CTR_LESS_ONE = """\
name: f
body: |
  bb.0:
    successors: %bb.1
    MTCTR8 $x3, implicit-def $ctr8
    BDNZ8 %bb.1, implicit-def $ctr8, implicit $ctr8
  bb.1:
    $x3 = MFCTR8 implicit $ctr8
    BLR8 implicit $lr8, implicit $rm, implicit $x3
"""


def test_llvm_drops_the_decrement_of_a_branch_that_goes_one_way(llvm):
    folded = after(llvm, RETURNS_CTR_LESS_ONE, "branch-folder")
    assert "MFCTR8" in folded
    assert "BDNZ" not in folded


FALLS_INTO_RETURNING_2 = """\
name: f
body: |
  bb.0:
    successors: %bb.1, %bb.3
    BCC 76, $cr1, %bb.3
  bb.1:
    successors: %bb.2, %bb.4
    BCCCTR8 12, $cr0, implicit $ctr8
  bb.2:
    $x3 = LI8 2
    BLR8 implicit $lr8, implicit $rm, implicit $x3
  bb.3:
    successors: %bb.2
    $x4 = LI8 3
    B %bb.2
  bb.4:
    $x3 = LI8 4
    BLR8 implicit $lr8, implicit $rm, implicit $x3
"""


def test_llvm_moves_the_block_after_a_conditional_branch_to_ctr(llvm):
    placed = after(llvm, FALLS_INTO_RETURNING_2, "block-placement")
    assert re.search(r"BCCCTR8 .*\s+bb\.\d.*\s+\$x3 = LI8 4", placed)
