; LLVM 13 to 22, transforms.mutants.refines: A clamp is reordered so that its inner comparison
; always counts. The `ninf` of that then makes poison of an infinity that the outer one had
; replaced.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0xff800000"]

define float @mutant.38(float %0) {
  %2 = fcmp nnan ogt float %0, 1.000000e+00
  %3 = fcmp ninf olt float %0, 2.550000e+02
  %4 = select i1 %3, float %0, float 2.550000e+02
  %5 = select i1 %2, float %4, float 1.000000e+00
  ret float %5
}
