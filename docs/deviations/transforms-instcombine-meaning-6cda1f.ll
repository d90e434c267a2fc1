; LLVM 13 to 22, transforms.mutants.refines: A product with -1.0 under `ninf` is merged with the sum
; before it, which gains the flag. Infinities that cancelled to a NaN then give poison.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x7f800000"]

define float @mutant.9(float %0) {
  %2 = fadd float 0xFFF0000000000000, %0
  %3 = fmul ninf nsz float -1.000000e+00, %2
  ret float %3
}
