; LLVM 20 to 21, codegen.ppc32.runs: On a 32-bit CPU, `llvm.maximumnum` on a `double` is expanded
; with 64-bit instructions.
; llc -mtriple=powerpc-unknown-linux-gnu -O2 -mcpu=ppc -opt-bisect-limit=0 -filetype=obj case.ll
; input: ["0x0"]
target datalayout = "E-m:e-p:32:32-i64:64-n32"
target triple = "powerpc-unknown-linux-gnu"

define double @operations(double %0) {
  %2 = call double @llvm.maximumnum.f64(double %0, double 0.000000e+00)
  ret double %2
}

declare double @llvm.maximumnum.f64(double, double)

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(ptr %0) #0 {
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load double, ptr %2, align 16
  %4 = call double @operations(double %3)
  %5 = getelementptr i8, ptr %0, i32 16
  store double %4, ptr %5, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
