; LLVM 13 to 22, fold.convert.bitcast: A bitcast or a load to x86_fp80 turns a number without its
; integer bit into an infinity or a NaN, though it must keep every bit.
define x86_fp80 @f0() {
  %r = bitcast i80 1180591620717411303424 to x86_fp80
  ret x86_fp80 %r
}
