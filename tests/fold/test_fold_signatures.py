"""One defect of folding has one signature, and LLVM's deviations excuse no other."""

import pytest

from llconform.adapters.reference.fold import Reference
from llconform.cases.findings import Origin
from llconform.cases.fold import (
    Expression,
    ExpressionCase,
    Folded,
    Global,
    InstructionCase,
    LoadCase,
    Operand,
    Printed,
)
from llconform.cases.gep.types import Array, Float, Int, Pointer, Vector
from llconform.engine.judge import judge
from llconform.reduce.cases import minimise, reductions
from llconform.suites.fold import suite
from llconform.triage.known_failures import Excuse, deviation_cases

BYTE, PAIR, X87 = Int(8), Float("ppc_fp128"), Float("x86_fp80")
NULL, GLOBAL = Operand(Pointer(), "0x0"), Operand(Pointer(), "@a")
ONE, TWO, SIGN = 0x3FF << 52, 0x400 << 52, 1 << 63


def number(bits, value):
    return Operand(Int(bits), hex(value))


def apply(opcode, type, *operands, **more):
    return Operand(type, Expression(opcode, type, operands, **more))


def moved(base, source, *indices):
    return apply("getelementptr", Pointer(), base, *indices, source=source)


def round_trip(bits, address):
    return apply("ptrtoint", Int(bits), apply("inttoptr", Pointer(), number(bits, address)))


def expression(root, layout=""):
    case = ExpressionCase(
        llvm_version=16, data_layout=layout, globals=(Global("@a", BYTE),), inputs=(root.value,)
    )
    return case.keeping([0])


def instruction(opcode, type, *operands):
    types, values = zip(*((each.type, each.value) for each in operands), strict=True)
    return InstructionCase(
        llvm_version=16, opcode=opcode, operand_types=types, type=type, inputs=(values,)
    )


def product(a, b):
    return instruction("fmul", PAIR, Operand(PAIR, hex(a)), Operand(PAIR, hex(b)))


def lane(vector, index):
    return instruction("extractelement", BYTE, Operand(Vector(2, BYTE), vector), index)


def load(element):
    stored = Operand(Vector(2, element), ("0x0", "0x101"))
    return LoadCase(llvm_version=16, initializer=stored, type=BYTE, inputs=(3,))


def carried(layout):
    base = apply("inttoptr", Pointer(), number(64, 0xFFFFFFFF))
    return expression(moved(base, BYTE, number(8, 1)), layout)


PAST_THE_END = expression(moved(GLOBAL, Int(64), number(8, 1)))
CAST = instruction("bitcast", X87, number(80, 1 << 70))


@pytest.mark.parametrize(
    ("requirement", "case", "result", "is_excused"),
    [
        ("float.arithmetic", product(0, SIGN), "0x0", True),
        ("float.arithmetic", product(0, SIGN), hex(ONE), False),
        ("float.arithmetic", product(ONE, TWO), hex(TWO | SIGN), False),
        ("convert.bitcast", CAST, hex(0x7FFF << 64), True),
        ("convert.bitcast", CAST, "0x0", False),
        ("element.vectors", lane(("0x0", "0x0"), Operand(Int(1), "undef")), "poison", True),
        ("element.vectors", lane(("undef", "0x0"), number(8, 0)), "poison", False),
        ("load.refines", load(Int(24)), "0x7", True),
        ("load.refines", load(Int(16)), "0x7", False),
        ("expression.refines", carried("p:64:64:64:32"), Printed("inttoptr (i8 7 to ptr)"), True),
        ("expression.refines", carried("p:32:32"), Printed("inttoptr (i8 7 to ptr)"), False),
        ("expression.refines", expression(round_trip(32, 1 << 16), "p:16:16"), "0x7", True),
        ("expression.refines", expression(round_trip(16, 1), "p:16:16"), "0x7", False),
        (
            "expression.refines",
            PAST_THE_END,
            Printed("getelementptr inbounds (i8, ptr @a, i8 8)"),
            True,
        ),
        ("expression.refines", PAST_THE_END, Printed("getelementptr (i8, ptr @a, i8 9)"), False),
    ],
)
def test_a_deviation_excuses_only_its_own_defect(requirement, case, result, is_excused):
    requirement = suite.requirements[f"fold.{requirement}"]
    failure = judge(requirement, case, Folded([result]), lambda: Reference().fold(case))
    finding = failure.as_finding(Origin.REPLAYED)
    excuses = (
        Excuse(each.entry, each.entry.signature.cause(each.requirement.level), finding)
        for each in deviation_cases(["fold"], 16)
    )
    assert any(each.covers(failure) for each in excuses) == is_excused


def test_an_offset_shrinks_to_one_plain_step_from_its_object():
    base = apply("inttoptr", Pointer(), apply("ptrtoint", Int(64), GLOBAL))
    case = expression(moved(base, Array(3, Vector(2, Float("half"))), number(64, 0), number(64, 1)))
    smallest = minimise(case, lambda each: {"global", "getelementptr"} <= each.features())
    assert smallest.pattern() == {"getelementptr", "global", "pointer"}


def test_shrinking_makes_no_index_into_a_vector():
    lanes = Vector(4, Int(32))
    case = expression(moved(NULL, Array(2, lanes), number(8, 0), number(8, 1)))
    roots = [each.inputs[0] for each in reductions(case)]
    assert roots
    assert not any(each.source == lanes and len(each.operands) > 2 for each in roots)


@pytest.mark.parametrize(("amount", "folded"), [(1, 0), (255, None)])
def test_no_result_is_due_where_the_parser_may_pick_another(amount, folded):
    address = apply("ptrtoint", BYTE, moved(NULL, BYTE, number(64, amount)))
    shift = apply("lshr", BYTE, number(8, 0), address)
    assert expression(apply("add", BYTE, shift, number(8, 0))).folded == [folded]
    assert expression(shift).folded != [None]
