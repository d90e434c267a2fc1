; LLVM 18 to 22, codegen.ppc64le.compiles: Without CR bits, the peephole pass removes a use of a
; register and leaves its liveness as it was.
; llc -mtriple=powerpc64le-unknown-linux-gnu -O2 -mcpu=pwr9 -mattr=-crbits -verify-machineinstrs -filetype=obj case.ll
target datalayout = "e-m:e-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define i32 @f(i128 %0, i32 %1) {
  br label %3

3:                                                ; preds = %2
  call void null()
  br label %4

4:                                                ; preds = %3
  %5 = mul i128 %0, 2
  %6 = and i128 %5, 1
  %7 = icmp eq i128 %6, 0
  br i1 %7, label %9, label %8

8:                                                ; preds = %4
  br label %9

9:                                                ; preds = %8, %4
  %10 = phi i32 [ %1, %8 ], [ 0, %4 ]
  ret i32 %10
}
