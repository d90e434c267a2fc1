; LLVM 16 to 22, exec.float.casts: An unsigned integer of more than 128 bits whose top bit is set
; converts to a negative `x86_fp80`: 2^255 becomes -2^255. Constant folding gets it right.
define x86_fp80 @main(i256 %0) {
  %2 = uitofp i256 %0 to x86_fp80
  ret x86_fp80 %2
}
