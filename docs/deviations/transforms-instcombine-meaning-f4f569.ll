; LLVM 21 to 22, transforms.mutants.refines: A clamp is reordered because its outer `select` has
; `nnan`. That says nothing of the value that is compared, and a NaN then gives the other bound.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x7fc00000"]

define float @mutant.20(float %0) {
  %2 = fcmp olt float %0, 2.550000e+02
  %3 = select i1 %2, float %0, float 2.550000e+02
  %4 = fcmp ult float %0, 1.000000e+00
  %5 = select nnan i1 %4, float 1.000000e+00, float %3
  ret float %5
}
