; LLVM 17 to 22, transforms.mutants.refines: A comparison of two rotates becomes one rotate by the
; difference of the amounts. That wraps wrongly if the width is no power of two.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x1fffd", "0x1fffd", "0x1ec00"]

define i1 @mutant.42(i17 %0, i17 %1, i17 %2) {
  %4 = call i17 @llvm.fshl.i17(i17 %0, i17 %0, i17 %2)
  %5 = call i17 @llvm.fshl.i17(i17 %1, i17 %1, i17 %0)
  %6 = icmp eq i17 %4, %5
  ret i1 %6
}

declare i17 @llvm.fshl.i17(i17, i17, i17)
