; LLVM 20 to 22, transforms.mutants.refines: A guard against zero is dropped from a product with
; overflow, and the other factor is frozen. A `range` on that argument stays, and gives poison after
; the `freeze`.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x1", "0x0"]

define i1 @mutant.12(i32 %0, i32 %1) {
  %3 = icmp ne i32 %1, 0
  %4 = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %1, i32 range(i32 0, 0) %0)
  %5 = extractvalue { i32, i1 } %4, 1
  %6 = select i1 %3, i1 %5, i1 false
  ret i1 %6
}

declare { i32, i1 } @llvm.smul.with.overflow.i32(i32, i32)
