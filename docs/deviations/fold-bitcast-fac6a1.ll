; LLVM 13 to 22, fold.convert.bitcast: A bitcast or a load between vectors whose lanes are no
; multiples of each other loses bits, and may give a vector of another length.
define <8 x i3> @f0() {
  %r = bitcast <3 x i8> <i8 0, i8 0, i8 1> to <8 x i3>
  ret <8 x i3> %r
}
