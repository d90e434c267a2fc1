; LLVM 13 to 22, codegen.x86-64.runs: A `coldcc` function saves and restores rdx, and so overwrites
; the second half of its result.
; llc -mtriple=x86_64-unknown-linux-gnu -O2 -mcpu=x86-64 -filetype=obj case.ll
; input: []
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define coldcc [2 x i64] @f() {
  ret [2 x i64] zeroinitializer
}

define [2 x i64] @main() {
  %1 = call coldcc [2 x i64] @f()
  ret [2 x i64] %1
}

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(i8* %0) #0 {
  %2 = call [2 x i64] @main()
  %3 = extractvalue [2 x i64] %2, 0
  %4 = getelementptr i8, i8* %0, i32 0
  %5 = bitcast i8* %4 to i64*
  store i64 %3, i64* %5, align 16
  %6 = extractvalue [2 x i64] %2, 1
  %7 = getelementptr i8, i8* %0, i32 16
  %8 = bitcast i8* %7 to i64*
  store i64 %6, i64* %8, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
