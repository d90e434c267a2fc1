; LLVM 13 to 18, analyses.mutants.non-zero: A `freeze` of a vector with `undef` lanes is taken not
; to be zero. `opt -passes=instsimplify` then folds its comparison with zero.

define void @mutant.0() {
  %1 = freeze <1 x i32> undef
  ret void
}
; input: []
