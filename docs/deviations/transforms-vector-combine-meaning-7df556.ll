; LLVM 22, transforms.mutants.refines: A constant operand is moved before a `bitcast` between lanes
; of uneven widths, and loses its set bits.
; opt -S -passes=vector-combine case.ll
; input: []

define <4 x i6> @mutant.22() {
  %1 = bitcast <3 x i8> zeroinitializer to <4 x i6>
  %2 = or <4 x i6> %1, <i6 0, i6 0, i6 0, i6 1>
  ret <4 x i6> %2
}
