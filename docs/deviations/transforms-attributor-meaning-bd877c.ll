; LLVM 18 to 22, transforms.mutants.refines: A `select` of equal values whose condition compares
; with `undef` is taken for `undef`. Its function is marked `noundef`, and becomes `unreachable`.
; opt -S -passes=attributor case.ll
; input: []

define i1 @mutant.2() {
  %1 = fcmp oeq float 0.000000e+00, undef
  %2 = select i1 %1, i1 false, i1 false
  ret i1 %2
}
