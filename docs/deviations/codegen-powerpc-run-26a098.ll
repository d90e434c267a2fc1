; LLVM 19 to 22, codegen.ppc32.runs: `llvm.minimum` and `llvm.maximum` on `double` are compiled to
; `ld` and `cmpdi`, which a 32-bit CPU does not have.
; llc -mtriple=powerpc-unknown-linux-gnu -O2 -mcpu=ppc -filetype=obj case.ll
; input: ["0x0"]
target datalayout = "E-m:e-p:32:32-i64:64-n32"
target triple = "powerpc-unknown-linux-gnu"

define double @main(double %x) {
  %1 = call double @llvm.minimum.f64(double 0.000000e+00, double %x)
  ret double %1
}

declare double @llvm.minimum.f64(double, double)

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(i8* %0) #0 {
  %2 = getelementptr i8, i8* %0, i32 0
  %3 = bitcast i8* %2 to double*
  %4 = load double, double* %3, align 16
  %5 = call double @main(double %4)
  %6 = getelementptr i8, i8* %0, i32 16
  %7 = bitcast i8* %6 to double*
  store double %5, double* %7, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
