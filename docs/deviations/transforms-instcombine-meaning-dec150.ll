; LLVM 13 to 22, transforms.mutants.refines: When a negation is moved out of a product in a sum, the
; product gains the `ninf` of the sum. Infinity times zero gave a NaN, and then gives poison.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x7f800000", "0x0"]

define float @mutant.30(float %0, float %1) {
  %3 = fsub float -0.000000e+00, %0
  %4 = fmul float %3, %1
  %5 = fadd ninf float %4, 0.000000e+00
  ret float %5
}
