; LLVM 20, codegen.ppc32.compiles: On a 32-bit CPU or on a vector, `llvm.minimumnum` or
; `llvm.maximumnum` is expanded to a canonicalisation that cannot be selected.
; llc -mtriple=powerpc-unknown-linux-gnu -O2 -mcpu=ppc -filetype=obj case.ll
target datalayout = "E-m:e-p:32:32-i64:64-n32"
target triple = "powerpc-unknown-linux-gnu"

define float @f(float %0, float %1) {
  %3 = call float @llvm.minimumnum.f32(float %0, float %1)
  ret float %3
}

declare float @llvm.minimumnum.f32(float, float)
