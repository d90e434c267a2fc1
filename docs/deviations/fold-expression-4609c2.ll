; LLVM 13 to 22, fold.expression.refines: An inttoptr of a narrow undef is undef, and so is a
; ptrtoint to a type wider than a pointer, though the high bits are zero.
define i8* @f0() {
  %r = inttoptr i8 undef to i8*
  ret i8* %r
}
