; LLVM 18 to 20, codegen.ppc64.compiles: With VSX, `llvm.roundeven` on a vector of floats cannot be
; selected.
; llc -mtriple=powerpc64-unknown-linux-musl -O2 -mcpu=pwr8 -filetype=obj case.ll
target datalayout = "E-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64-unknown-linux-musl"

define <2 x float> @f(<2 x float> %0) {
  %2 = call <2 x float> @llvm.roundeven.v2f32(<2 x float> %0)
  ret <2 x float> %2
}

declare <2 x float> @llvm.roundeven.v2f32(<2 x float>)
