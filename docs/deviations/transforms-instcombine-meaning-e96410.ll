; LLVM 13 to 22, transforms.pipeline.refines: An `llvm.cttz` that a `select` guards against zero is
; marked as poison on zero. If its operand is `undef`, the guard and the call may see different
; values.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["undef"]

define i32 @mutant.21(i32 %0) {
  %2 = and i32 %0, 3
  %3 = icmp ne i32 %2, 0
  %4 = call i32 @llvm.cttz.i128(i32 %2)
  %5 = select i1 %3, i32 %4, i32 0
  ret i32 %5
}

declare i32 @llvm.cttz.i128(i32)
