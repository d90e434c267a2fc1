; LLVM 22, transforms.mutants.refines: A constant mask is moved before a `bitcast` between lanes of
; uneven widths, and its bits are regrouped wrongly.
; opt -S -passes=vector-combine case.ll
; input: []

define <8 x i3> @mutant.24() {
  %1 = bitcast <3 x i8> zeroinitializer to <8 x i3>
  %2 = or <8 x i3> %1, splat (i3 1)
  ret <8 x i3> %2
}
