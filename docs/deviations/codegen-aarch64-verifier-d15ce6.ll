; LLVM 15 to 22, codegen.aarch64.compiles: At -O0, the `memcpy` of a large `byval` argument is
; called inside the frame set-up of the call that takes it.
; llc -mtriple=aarch64-unknown-linux-gnu -O0 -mcpu=generic -verify-machineinstrs -filetype=obj case.ll
target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define void @f() {
  call void null(ptr byval(<2 x i256>) null)
  ret void
}
