"""Tables of operations, the conditions of known failures, and the emulator's known faults."""

import pytest

from llconform.cases.codegen import Compilation, Program
from llconform.cases.codegen.targets import TARGETS
from llconform.cases.declaration import Declaration, Support
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.model import DOUBLE, I16, Store, VectorType
from llconform.strategies.codegen import bundles, tables
from llconform.suites.codegen.emulator_faults import may_be_misemulated

SUPPORT = Support("codegen", Declaration(name="", operations=(), llvm_version=22))


def table_of(type, target="ppc64le"):
    row = TARGETS[target]
    (case,) = bundles.whole_tables(row, row.cpus[0], SUPPORT, [type])
    return case


def rows_of(case):
    stores = (op for op in case.programs[0].shared_module.instructions() if isinstance(op, Store))
    return [each.operands[1].name.removeprefix("of.") for each in stores]


def compilation(text, inputs=(), triple=TARGETS["ppc64le"].triple, **options):
    program = Program(text=text, llvm_version=22, inputs=inputs)
    return Compilation(programs=(program,), triple=triple, **options)


@pytest.mark.parametrize(
    ("type", "some"),
    [
        (VectorType(I16, 8), {"add", "smin", "ashr.constant", "icmp.ule", "zext.i8.i16"}),
        (DOUBLE, {"fadd", "floor", "fcmp.uno", "fptoui.double.i32"}),
    ],
    ids=["vector", "double"],
)
@pytest.mark.parametrize("target", ["ppc64le", "aarch64"])
def test_a_table_has_a_row_for_each_operation(type, some, target):
    case = table_of(type, target)
    assert check_text(case.ir(), 22).module.triple == TARGETS[target].triple
    assert some <= set(rows_of(case))
    assert len(case.programs[0].inputs) >= 3


def test_a_table_splits_into_its_rows():
    def singles(case):
        parts = tables.parts(case)
        return [each for part in parts for each in singles(part)] if parts else [case]

    case = table_of(I16)
    assert [rows_of(each) for each in singles(case)] == [[name] for name in rows_of(case)]


def test_conditions_tell_requests_and_signatures_apart():
    text = "define coldcc { i8, float } @main(i64 %x) {\n  ret { i8, float } poison\n}\n"
    case = compilation(text, cpu="pwr10", level=0)
    assert case.conditions() == {
        *("target:ppc64le", "little-endian", "cpu:pwr10", "level:O0", "coldcc-float-result")
    }
    assert case.conditions().isdisjoint(case.features())


@pytest.mark.parametrize(
    ("lane", "options", "is_suspect"),
    [
        ("0x7fc00000", {}, True),
        ("0x3f800000", {}, False),
        ("0x7fc00000", {"attributes": "-vsx"}, False),
        ("0x7fc00000", {"triple": TARGETS["aarch64"].triple}, False),
    ],
)
def test_only_a_nan_that_vsx_converts_is_put_down_to_the_emulator(lane, options, is_suspect):
    text = (
        "define i32 @main(<2 x float> %v) {\n  %n = fptosi <2 x float> %v to <2 x i32>\n"
        "  %r = extractelement <2 x i32> %n, i32 1\n  ret i32 %r\n}\n"
    )
    input = ((lane, "0x40000000"),)
    case = compilation(text, (input,), **options)
    assert may_be_misemulated(case, b"", case.programs[0], input) == is_suspect


@pytest.mark.parametrize(
    ("argument", "code", "is_suspect"),
    [("0x1", "a80cc0f0", True), ("0x800000", "a80cc0f0", False), ("0x1", "2000804e", False)],
)
def test_only_a_subnormal_under_xststdcsp_is_put_down_to_the_emulator(argument, code, is_suspect):
    test = "%r = call i1 @llvm.is.fpclass.f32(float %x, i32 1)"
    case = compilation(f"define i1 @main(float %x) {{\n{test}\nret i1 %r\n}}", ((argument,),))
    found = may_be_misemulated(case, bytes.fromhex(code), case.programs[0], (argument,))
    assert found == is_suspect
