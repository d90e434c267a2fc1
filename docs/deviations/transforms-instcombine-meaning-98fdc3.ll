; LLVM 13 to 22, transforms.mutants.refines: An `fneg ninf` of a quotient is moved to the dividend
; and keeps `ninf`. Infinity over infinity gave a NaN, and then gives poison.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x7c00", "0x0"]

define half @mutant.26(half %0, half %1) {
  %3 = fmul half %0, %1
  %4 = fneg ninf half %3
  ret half %4
}
