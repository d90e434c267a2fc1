; LLVM 15 to 22, codegen.ppc64le.compiles: At -O0, a constant branch whose two edges go to one block
; loses that block from its successors.
; llc -mtriple=powerpc64le-unknown-linux-gnu -O0 -mcpu=pwr8 -verify-machineinstrs -filetype=obj case.ll
target datalayout = "e-m:e-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define void @f() {
  %1 = icmp eq i2 0, 0
  br i1 %1, label %next, label %next

next:
  ret void
}
