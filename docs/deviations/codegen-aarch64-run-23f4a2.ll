; LLVM 18 to 22, codegen.aarch64.runs: At -O0, a branch on an `or` with `fcmp false` goes the wrong
; way.
; llc -mtriple=aarch64-unknown-linux-gnu -O0 -mcpu=generic -filetype=obj case.ll
; input: []
target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define i32 @main() {
  %1 = fcmp false float 0.000000e+00, 0.000000e+00
  %2 = or i1 %1, false
  br i1 %2, label %3, label %4

3:                                                ; preds = %0
  ret i32 0

4:                                                ; preds = %0
  ret i32 1
}

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(ptr %0) #0 {
  %2 = call i32 @main()
  %3 = getelementptr i8, ptr %0, i32 0
  store i32 %2, ptr %3, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
