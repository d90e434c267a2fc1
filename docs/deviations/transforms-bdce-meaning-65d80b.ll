; LLVM 19 to 22, transforms.mutants.refines: An argument whose bits are not demanded becomes zero,
; and keeps a `range` that excludes zero.
; opt -S -passes=bdce case.ll
; input: []

declare i32 @llvm.smin.i8(i32, i32)

define i32 @mutant.21() {
  %1 = or i32 0, 1
  %2 = call i32 @llvm.smin.i8(i32 range(i32 1, 0) %1, i32 0)
  %3 = lshr i32 %2, 1
  ret i32 %3
}
