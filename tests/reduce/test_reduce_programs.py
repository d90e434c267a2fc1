"""Reducing a case of the `exec` suite."""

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
