; LLVM 20 to 21, codegen.x86-64.runs: `llvm.maximumnum` may give its lesser operand.
; llc -mtriple=x86_64-unknown-linux-gnu -O2 -mcpu=x86-64 -filetype=obj case.ll
; input: ["0x1", "0x0"]
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define float @operations(float %0, float %1) {
  %3 = call float @llvm.maximumnum.f32(float %0, float %1)
  ret float %3
}

declare float @llvm.maximumnum.f32(float, float)

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(ptr %0) #0 {
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load float, ptr %2, align 16
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load float, ptr %4, align 16
  %6 = call float @operations(float %3, float %5)
  %7 = getelementptr i8, ptr %0, i32 32
  store float %6, ptr %7, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
