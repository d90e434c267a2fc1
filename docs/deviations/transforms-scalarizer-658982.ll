; LLVM 13 to 22, transforms.mutants.verifies: It crashes on an `extractelement` whose constant index
; is out of range.
; opt -S -passes=scalarizer case.ll

define void @mutant.1() {
  %1 = extractelement <1 x i32> zeroinitializer, i32 -1
  ret void
}
