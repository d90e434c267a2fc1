"""A reduced case of the `text` suite is one that LLVM's readers leave as it is."""

from llconform.cases.text import Source
from llconform.reduce.cases import minimise

TEXT = """
declare i24 @llvm.ctpop.i24(i24) nounwind
define void @f() !dbg !3 {
  ret void, !dbg !4
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C89, file: !2)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = distinct !DISubprogram(scope: null, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 1, scope: !3)
"""


def reduced_keeping(word):
    return minimise(Source(text=TEXT, llvm_version=22), lambda case: word in case.text).text


def test_a_compile_unit_stays_listed():
    assert "!llvm.dbg.cu = " in reduced_keeping("ret void, !dbg")


def test_an_intrinsic_stays_as_it_was_declared():
    reduced = reduced_keeping("@llvm.ctpop")
    assert "declare i24 @llvm.ctpop.i24(i24) #0" in reduced
    assert "define" not in reduced
