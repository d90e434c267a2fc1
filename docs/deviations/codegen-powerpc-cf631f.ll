; LLVM 19 to 22, codegen.ppc64le.compiles: `llvm.minimum` and `llvm.maximum` on `fp128` are expanded
; to a node that cannot be selected.
; llc -mtriple=powerpc64le-unknown-linux-gnu -O2 -mcpu=pwr8 -filetype=obj case.ll
target datalayout = "e-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define fp128 @f(fp128 %x, fp128 %y) {
  %1 = call fp128 @llvm.minimum.f128(fp128 %x, fp128 %y)
  ret fp128 %1
}

declare fp128 @llvm.minimum.f128(fp128, fp128)
