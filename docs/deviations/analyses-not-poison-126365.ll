; LLVM 13 to 21, analyses.mutants.not-poison: A `phi` is taken not to be poison whatever its fast-
; math flags. `opt -passes=instsimplify` then removes a `freeze` of it.

define void @mutant.0() {
  br label %1

1:                                                ; preds = %0
  %2 = phi ninf float [ 0x7FF0000000000000, %0 ]
  ret void
}
; input: []
