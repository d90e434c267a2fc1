; LLVM 15 to 22, codegen.ppc64le.compiles: `llvm.is.fpclass` on a long vector of `fp128` is expanded
; to a `bitcast` that cannot be selected.
; llc -mtriple=powerpc64le-unknown-linux-gnu -O2 -mcpu=pwr10 -filetype=obj case.ll
target datalayout = "e-m:e-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define <16 x i1> @f(<16 x fp128> %0) {
  %2 = call <16 x i1> @llvm.is.fpclass.v16f128(<16 x fp128> %0, i32 5)
  ret <16 x i1> %2
}

declare <16 x i1> @llvm.is.fpclass.v16f128(<16 x fp128>, i32)
