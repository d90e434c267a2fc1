; LLVM 13 to 21, codegen.mutants.compiles: `llvm.canonicalize` cannot be selected.
; llc -mtriple=powerpc64le-unknown-linux-gnu -O2 -mcpu=pwr8 -filetype=obj case.ll
target datalayout = "e-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define float @f(float %0) {
  %2 = call float @llvm.canonicalize.f32(float %0)
  ret float %2
}

declare float @llvm.canonicalize.f32(float)
