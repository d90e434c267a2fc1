; LLVM 16 to 22, codegen.mutants.runs: `sitofp` of an `fptoui` to a narrow integer skips the sign
; extension between them.
; llc -mtriple=powerpc64-unknown-linux-musl -O2 -mcpu=pwr8 -filetype=obj case.ll
; input: ["0x4000000000000000"]
target datalayout = "E-m:e-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64-unknown-linux-musl"

define double @mutant.0(double %0) {
  %2 = fptoui double %0 to i2
  %3 = sitofp i2 %2 to double
  ret double %3
}

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(ptr %0) #0 {
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load double, ptr %2, align 16
  %4 = call double @mutant.0(double %3)
  %5 = getelementptr i8, ptr %0, i32 16
  store double %4, ptr %5, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
