; LLVM 13 to 22, transforms.mutants.refines: An `fneg nsz` of a quotient is folded into the divisor
; and keeps `nsz`. The sign of a zero divisor is then free, and so is that of the infinity.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x1"]

define float @mutant.31(float %0) {
  %2 = fdiv float %0, 0.000000e+00
  %3 = fneg nsz float %2
  ret float %3
}
