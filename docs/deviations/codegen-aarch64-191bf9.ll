; LLVM 20, codegen.aarch64.compiles: `llvm.maximumnum` on a `bfloat` leaves a comparison of `i16`
; that cannot be selected.
; llc -mtriple=aarch64-unknown-linux-gnu -O2 -mcpu=generic -filetype=obj case.ll
target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define bfloat @f(bfloat %0) {
  %2 = call bfloat @llvm.maximumnum.bf16(bfloat %0, bfloat 0xR0000)
  ret bfloat %2
}

declare bfloat @llvm.maximumnum.bf16(bfloat, bfloat)
