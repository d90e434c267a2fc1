"""Reducing a case of the `exec` suite."""

import re

from llconform.cases.exec import Execution
from llconform.reduce.cases import minimise

PROGRAM = """
define i32 @main(i32 %x) {
  %pair = insertvalue { i32, i8 } zeroinitializer, i32 %x, 0
  %first = extractvalue { i32, i8 } %pair, 0
  ret i32 %first
}
"""


def test_no_aggregate_becomes_a_parameter_or_the_result():
    signatures = []

    def keeps_an_aggregate(case):
        signatures.append(case.shared_module.get("main").value_type)
        return "{ i" in case.text

    minimise(Execution(text=PROGRAM, llvm_version=22, inputs=(("0x1",),)), keeps_an_aggregate)
    assert len(set(signatures)) > 1
    assert not any(part.is_aggregate for each in signatures for part in each.subtypes)


def test_an_intrinsic_is_named_after_its_simpler_types():
    text = """
declare i16 @llvm.ctpop.i16(i16)
define i16 @main(i16 %x) {
  %count = call i16 @llvm.ctpop.i16(i16 %x)
  ret i16 %count
}
"""
    declared = set()

    def keeps_the_call(case):
        declared.update(re.findall(r"declare (\S+) @llvm.ctpop.(\w+)", case.text))
        return "= call" in case.text

    minimise(Execution(text=text, llvm_version=22, inputs=(("0x1",),)), keeps_the_call)
    assert len(declared) > 1
    assert all(type == suffix for type, suffix in declared)
