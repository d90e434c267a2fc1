"""The `fold` suite's cases, checks and reducer, without LLVM."""

import msgspec
import pytest
from hypothesis import given, settings
from msgspec.structs import replace

from llconform.adapters.reference.fold import Reference
from llconform.cases.findings import Origin
from llconform.cases.fold import VOCABULARY, Folded, InstructionCase, Printed
from llconform.cases.fold.expressions import ExpressionCase, LoadCase
from llconform.cases.fold.values import Expression, Operand
from llconform.cases.gep.types import Array, Float, Int, Pointer, Structure, Vector
from llconform.cases.outcomes import NoAnswer, Outcome
from llconform.cases.seeds import Seed
from llconform.engine.judge import judge
from llconform.reduce.cases import minimise
from llconform.reference.ir.checking import check_text
from llconform.strategies import fold
from llconform.strategies.choices import RandomChoices
from llconform.strategies.fold.generator import any_case
from llconform.strategies.fold.seeds import cases_in, mutant_of
from llconform.strategies.fold.shapes import Shapes
from llconform.strategies.fold.sweeps import sweep
from llconform.suites.fold.checks import check_refinement, check_sameness
from llconform.suites.requirement import Declined, Inconclusive, Mismatch
from llconform.triage.known_failures import Excuse, deviation_cases

SEED = Seed("""
@table = constant [2 x i16] [i16 1, i16 2]
@g = global i32 0
define i64 @f(i8 %x) {
  %a = fptosi double -0.0 to i8
  %b = add nsw i8 %x, 3
  %c = load i16, ptr getelementptr ([2 x i16], ptr @table, i64 0, i64 1)
  %d = call i8 @llvm.ctlz.i8(i8 1, i1 true)
  ret i64 ptrtoint (ptr @g to i64)
}
""")


def binary(opcode, type, *inputs, **more):
    return InstructionCase(
        llvm_version=22, opcode=opcode, operand_types=(type, type), type=type, inputs=inputs, **more
    )


def outcome(check, case, *results):
    try:
        check(case, Folded(list(results)), Reference().fold(case))
    except Mismatch as mismatch:
        return mismatch.blame or mismatch.at_fault
    except (Declined, Inconclusive) as undecided:
        return type(undecided).__name__
    return "pass"


OVERFLOW = binary("add", Int(8), ("0xff", "0x1"), flags=("nuw",))
INVALID = binary("fdiv", Float("half"), ("0x0", "0x0"))
MASKED = binary("and", Int(64), ("undef", "0x1"))
LANES = binary("add", Vector(2, Int(8)), (("0x1", "poison"), ("0x1", "0x1")))


@pytest.mark.parametrize(
    ("case", "result", "core", "exact"),
    [
        (OVERFLOW, "0x00", "pass", "pass"),
        (OVERFLOW, "poison", "pass", "folded to poison"),
        (INVALID, "0xfe01", "pass", "folded to a wrong value"),
        (INVALID, "0x7c01", "folded to a wrong value", "folded to a wrong value"),
        (INVALID, "undef", "folded to undef", "folded to undef"),
        (INVALID, None, "Declined", "not folded"),
        (MASKED, "0x1", "pass", "folded to a wrong value"),
        (MASKED, "0x2", "folded to a wrong value", "folded to a wrong value"),
        (LANES, ["0x2", "0x7"], "pass", "folded to a wrong value"),
        (LANES, "poison", "folded to poison", "folded to poison"),
        (LANES, ["0x2"], "a malformed result", "a malformed result"),
        (OVERFLOW, "0x100", "a malformed result", "a malformed result"),
        (OVERFLOW, "-1", "a malformed result", "a malformed result"),
        (OVERFLOW, Printed("0"), "a malformed result", "folded to a wrong expression"),
    ],
)
def test_a_result_gets_its_verdict_at_each_level(case, result, core, exact):
    assert outcome(check_refinement, case, result) == core
    assert outcome(check_sameness, case, result) == exact


def test_declining_is_evidence_only_beside_results():
    case = binary("udiv", Int(8), ("0x4", "0x2"), ("0x6", "0x2"), ("0x8", "0x2"), ("0x1", "0x0"))
    assert outcome(check_refinement, case, "0x2", "0x3", None, None) == "pass"
    assert outcome(check_refinement, case, "0x2", None, None, None) == "Declined"
    assert outcome(check_refinement, case, "0x2") == "results"


def test_an_expression_that_is_given_back_is_not_folded():
    five = Operand(Pointer(), Expression("inttoptr", Pointer(), (Operand(Int(64), "0x5"),)))
    case = ExpressionCase(llvm_version=22, inputs=(Expression("ptrtoint", Int(64), (five,)),))
    same = Printed("ptrtoint (ptr inttoptr (i64 5 to ptr) to i64)")
    assert outcome(check_refinement, case, same) == "Declined"
    assert outcome(check_refinement, case, "0x5") == "pass"
    assert outcome(check_refinement, case, Printed("5")) == "pass"
    assert outcome(check_refinement, case, Printed(same.ir.replace("5", "6"))).startswith("folded")


def test_a_wholly_undef_vector_decides_each_lane_of_a_comparison():
    case = binary("icmp", Vector(2, Int(8)), ("undef", ("poison", "undef")), predicate="sle")
    assert replace(case, type=Vector(2, Int(1))).folded == [(1, 1)]


def test_four_bits_are_enumerated_under_each_flag():
    cases = [each for each in sweep(Shapes(None, 22), "shl", False) if each.type == Int(4)]
    assert len({(case.flags, each) for case in cases for each in case.inputs}) == 4 * 16 * 16


@pytest.mark.parametrize("version", [14, 22])
@pytest.mark.parametrize("operation", VOCABULARY.operations, ids=lambda each: each.part)
def test_cases_are_valid_and_survive_the_protocol(operation, version):
    for seed in range(8):
        case = any_case(Shapes(RandomChoices(seed), version), operation.part)
        assert check_text(case.ir(), version).message == ""
        assert msgspec.json.decode(case.encoded(), type=operation.case_type) == case


def test_a_file_gives_its_constant_operations_and_mutants_of_the_rest():
    def folded(operation):
        return [each.folded for each in cases_in(SEED, operation, 22)]

    assert [folded(each) for each in ("convert", "load", "intrinsic")] == [[[0]], [[2]], [[7]]]
    assert (folded("integer"), len(folded("expression"))) == ([], 2)
    mutant = mutant_of(Shapes(RandomChoices(1), 22), [SEED], "integer")
    assert mutant.opcode == "add"
    assert len({a for a, _ in mutant.inputs}) > 3
    assert "0x3" in {b for _, b in mutant.inputs}


def test_a_vector_of_wide_lanes_shrinks_to_one_byte():
    lanes = (("0x5", hex(1 << 99)), ("0x3", "0x0"))
    case = replace(binary("udiv", Vector(2, Int(100)), lanes, lanes[:1] * 2), flags=("exact",))
    smallest = minimise(case, lambda each: "undefined-behaviour" in each.features())
    assert smallest.show() == "udiv i8 0, 0"


@settings(max_examples=20, deadline=None, derandomize=True)
@given(fold.instructions(opcodes=["fadd", "llvm.ctpop"], lacks=["vector", "nan"], version=16))
def test_the_strategy_keeps_to_its_options(case):
    assert (case.count(), case.llvm_version) == (1, 16)
    assert case.opcode in ("fadd", "llvm.ctpop")
    assert case.features().isdisjoint({"vector", "nan"})


def test_a_wrong_option_is_explained():
    with pytest.raises(ValueError, match=r"did you mean llvm\.ctpop"):
        fold.instructions(opcodes=["llvm.ctpo"])
    with pytest.raises(ValueError, match="none of the opcodes"):
        fold.instructions(opcodes=["llvm.scmp"], version=14)


@pytest.mark.parametrize("site", ["SIGSEGV in llvm::APFloat::convert", "SIGSEGV in elsewhere"])
@pytest.mark.parametrize(("result", "is_excused"), [("bfloat", True), ("half", False)])
def test_reading_stray_memory_is_excused_wherever_it_crashes(site, result, is_excused):
    (known,) = (
        each
        for each in deviation_cases(["fold"], 14)
        if (each.entry.at_fault, each.entry.outcome) == ("fptrunc", Outcome.CRASH)
    )
    case = replace(known.case, type=Float(result), inputs=(("0x0",),))
    failure = judge(known.requirement, case, NoAnswer(Outcome.CRASH, "", site=site), lambda: None)
    cause = known.entry.signature.cause(known.requirement.level)
    excuse = Excuse(known.entry, cause, failure.as_finding(Origin.REPLAYED))
    assert excuse.covers(failure) == is_excused


@pytest.mark.parametrize(("layout", "folded"), [("p:16:16", 7), ("p:8:8", None)])
def test_a_load_from_an_object_that_outgrows_the_index_type_is_not_folded(layout, folded):
    initializer = Operand(Vector(count=256, element=Int(8)), ("0x7",) * 256)
    case = LoadCase(
        llvm_version=22, data_layout=layout, initializer=initializer, type=Int(8), inputs=(128,)
    )
    assert list(case.folded) == [folded]


def test_the_nan_of_an_invalid_product_displaces_the_one_that_is_added():
    type, nan = Float("float"), "0x7fc00005"
    case = InstructionCase(
        llvm_version=22,
        opcode="llvm.fma",
        operand_types=(type,) * 3,
        type=type,
        inputs=(("0xff800000", "0x0", nan), ("0x3f800000", "0x0", nan)),
    )
    assert Reference().fold(case) == Folded(["0x7fc00000", nan])


def test_an_empty_array_is_not_written_as_poison():
    type = Structure((Array(0, Int(16)), Int(8)))
    case = LoadCase(
        llvm_version=22, initializer=Operand(type, ((), "poison")), type=Int(8), inputs=(1,)
    )
    (variable,) = check_text(case.ir()).module.variables
    assert variable.initializer.element(0).is_null
