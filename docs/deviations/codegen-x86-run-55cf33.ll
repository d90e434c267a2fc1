; LLVM 13 to 22, codegen.mutants.runs: `x >= 0.0 ? -0.0 : x` under `nnan` becomes `minss`, which
; gives +0.0 for +0.0.
; llc -mtriple=x86_64-unknown-linux-gnu -O2 -mcpu=x86-64 -filetype=obj case.ll
; input: ["0x0"]
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define float @mutant.0(float %0) {
  %2 = fcmp nnan oge float %0, 0.000000e+00
  %3 = select i1 %2, float -0.000000e+00, float %0
  ret float %3
}

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(i8* %0) #0 {
  %2 = getelementptr i8, i8* %0, i32 0
  %3 = bitcast i8* %2 to float*
  %4 = load float, float* %3, align 16
  %5 = call float @mutant.0(float %4)
  %6 = getelementptr i8, i8* %0, i32 16
  %7 = bitcast i8* %6 to float*
  store float %5, float* %7, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
