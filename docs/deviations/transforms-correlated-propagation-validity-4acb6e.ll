; LLVM 21 to 22, transforms.mutants.verifies: The second argument of `llvm.abs` is set to true,
; though a `range` on it allows only false. The module is then invalid.
; opt -S -passes=correlated-propagation case.ll

declare void @llvm.assume(i1)

declare i32 @llvm.abs(i32, i1)

define void @mutant.1(i32 %0) {
  %2 = icmp sge i32 %0, -1
  call void @llvm.assume(i1 %2)
  %3 = call i32 @llvm.abs(i32 %0, i1 range(i1 0, -1) false)
  ret void
}
