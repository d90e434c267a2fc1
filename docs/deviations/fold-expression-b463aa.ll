; LLVM 13 to 18, fold.expression.refines: A getelementptr of a getelementptr becomes one, whose
; index is their sum in their own type. That wraps if the type is narrower than an index.
define i8* @f0() {
  %r = bitcast i8* getelementptr (i8, i8* getelementptr (i8, i8* getelementptr (i8, i8* null, i8 127), i8 1), i8 0) to i8*
  ret i8* %r
}
