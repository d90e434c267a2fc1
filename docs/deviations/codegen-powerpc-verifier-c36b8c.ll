; LLVM 18 to 22, codegen.ppc64le.compiles: At -O0, the last peephole pass merges a comparison with
; zero into the instruction before it, and leaves the condition register that is then read undefined
; for the verifier.
; llc -mtriple=powerpc64le-unknown-linux-gnu -O0 -mcpu=pwr8 -verify-machineinstrs -filetype=obj case.ll
target datalayout = "e-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define i64 @f(i64 %x, i64 %y, i64 %z) {
  %1 = add i64 %x, %z
  %2 = icmp slt i64 %1, 0
  %3 = select i1 %2, i64 %y, i64 1
  %4 = or i64 %3, 0
  ret i64 %4
}
