; LLVM 13 to 19, transforms.mutants.refines: An `fptrunc` is moved before an `fneg ninf`. A finite
; value that it rounds to an infinity then gives poison.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x7000000000000000"]

define float @mutant.13(double %0) {
  %2 = fneg ninf double %0
  %3 = fptrunc double %2 to float
  ret float %3
}
