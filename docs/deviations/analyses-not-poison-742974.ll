; LLVM 17 to 22, analyses.mutants.not-poison: A call of an intrinsic is taken not to make poison,
; though `nofpclass` on its result, or `range` or `nofpclass` on an argument, can. `opt
; -passes=instsimplify` then removes a `freeze` of it.

define void @mutant.0() {
  %1 = call nofpclass(all) float @llvm.fabs.f32(float 0.000000e+00)
  ret void
}

declare float @llvm.fabs.f32(float)
; input: []
