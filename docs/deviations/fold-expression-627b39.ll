; LLVM 13 to 17, fold.expression.refines: A getelementptr steps through the lanes of a vector as
; through an array, though lanes have no padding.
define i8* @f0() {
  %r = bitcast i8* bitcast (i24* getelementptr (<4 x i24>, <4 x i24>* bitcast (i8* null to <4 x i24>*), i8 0, i8 1) to i8*) to i8*
  ret i8* %r
}
