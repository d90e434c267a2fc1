; LLVM 20 to 22, transforms.mutants.verifies: It crashes on a sum of two `extractelement` of which
; one has a constant index that is out of range.
; opt -S -passes=vector-combine case.ll

define void @mutant.12() {
  %1 = extractelement <1 x i32> zeroinitializer, i32 -1
  %2 = extractelement <1 x i32> zeroinitializer, i32 0
  %3 = add i32 %1, %2
  ret void
}
