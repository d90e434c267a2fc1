; LLVM 15 to 19, analyses.generated.known-bits: A `getelementptr` multiplies a constant index by the
; size of an element in the width of the index, so the known bits of a narrow one are wrong. `opt
; -passes=instsimplify` then drops a shift by those bits.

define void @main() {
  %1 = getelementptr i32, ptr null, i1 true
  ret void
}
; input: []
