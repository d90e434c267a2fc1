; LLVM 19 to 22, codegen.aarch64.runs: A store of a `<3 x i64>` that is truncated to `<3 x i8>`
; takes two of its bytes from a stack slot that was never written.
; llc -mtriple=aarch64-unknown-linux-gnu -O2 -mcpu=generic -filetype=obj case.ll
; input: [["0x0", "0x0", "0x0"], {"bytes": "00000000", "align": 4}]
target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define void @operations(<3 x i64> %0, ptr %1) {
  %3 = trunc <3 x i64> %0 to <3 x i8>
  store <3 x i8> %3, ptr %1, align 1
  ret void
}

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(ptr %0) #0 {
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load i64, ptr %2, align 16
  %4 = insertelement <3 x i64> zeroinitializer, i64 %3, i32 0
  %5 = getelementptr i8, ptr %0, i32 16
  %6 = load i64, ptr %5, align 16
  %7 = insertelement <3 x i64> %4, i64 %6, i32 1
  %8 = getelementptr i8, ptr %0, i32 32
  %9 = load i64, ptr %8, align 16
  %10 = insertelement <3 x i64> %7, i64 %9, i32 2
  %11 = getelementptr i8, ptr %0, i32 48
  %12 = load ptr, ptr %11, align 16
  call void @operations(<3 x i64> %10, ptr %12)
  ret void
}

attributes #0 = { noinline nounwind optnone }
