; LLVM 20, codegen.x86-64.runs: `llvm.maximumnum` of +0.0 and -0.0 gives -0.0.
; llc -mtriple=x86_64-unknown-linux-gnu -O2 -mcpu=x86-64 -opt-bisect-limit=0 -filetype=obj case.ll
; input: ["0x80000000"]
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define float @operations(float %0) {
  %2 = call float @llvm.maximumnum.f32(float 0.000000e+00, float %0)
  ret float %2
}

declare float @llvm.maximumnum.f32(float, float)

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(ptr %0) #0 {
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load float, ptr %2, align 16
  %4 = call float @operations(float %3)
  %5 = getelementptr i8, ptr %0, i32 16
  store float %4, ptr %5, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
