; LLVM 13 to 22, codegen.mutants.runs: On a 32-bit CPU, `sitofp` of a true `i1` gives 1.0 in place
; of -1.0.
; llc -mtriple=powerpc-unknown-linux-gnu -O2 -mcpu=ppc -filetype=obj case.ll
; input: ["0x1"]
target datalayout = "E-m:e-p:32:32-i64:64-n32"
target triple = "powerpc-unknown-linux-gnu"

define float @mutant.0(i1 %0) {
  %2 = sitofp i1 %0 to float
  ret float %2
}

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(i8* %0) #0 {
  %2 = getelementptr i8, i8* %0, i32 0
  %3 = load i8, i8* %2, align 16
  %4 = trunc i8 %3 to i1
  %5 = call float @mutant.0(i1 %4)
  %6 = getelementptr i8, i8* %0, i32 16
  %7 = bitcast i8* %6 to float*
  store float %5, float* %7, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
