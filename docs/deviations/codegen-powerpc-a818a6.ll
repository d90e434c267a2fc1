; LLVM 13 to 22, codegen.mutants.compiles: On a 32-bit CPU, `fptoui` to `i1` cannot be selected.
; llc -mtriple=powerpc-unknown-linux-gnu -O2 -mcpu=ppc -filetype=obj case.ll
target datalayout = "E-m:e-p:32:32-i64:64-n32"
target triple = "powerpc-unknown-linux-gnu"

define i1 @f(float %0) {
  %2 = fptoui float %0 to i1
  ret i1 %2
}
