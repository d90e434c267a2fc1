; LLVM 19 to 22, transforms.mutants.refines: `ctpop` of a `bitreverse` loses the reversal, and keeps
; the `range` of its argument, which now applies to another value.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x8000000000000000"]

declare i64 @llvm.bitreverse.i64(i64)

declare i64 @llvm.ctpop.i64(i64)

define i64 @mutant.17(i64 %0) {
  %2 = call i64 @llvm.bitreverse.i64(i64 %0)
  %3 = call i64 @llvm.ctpop.i64(i64 range(i64 0, 2) %2)
  ret i64 %3
}
