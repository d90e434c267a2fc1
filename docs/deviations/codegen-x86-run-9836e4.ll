; LLVM 15 to 22, codegen.mutants.runs: At -O0, a test of the sign bit of a `bfloat` argument is
; folded to false.
; llc -mtriple=x86_64-unknown-linux-gnu -O0 -mcpu=x86-64 -filetype=obj case.ll
; input: ["0x8000"]
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @mutant.0(bfloat %0) {
  %2 = bitcast bfloat %0 to i16
  %3 = icmp slt i16 %2, 0
  ret i1 %3
}

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(ptr %0) #0 {
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load bfloat, ptr %2, align 16
  %4 = call i1 @mutant.0(bfloat %3)
  %5 = zext i1 %4 to i8
  %6 = getelementptr i8, ptr %0, i32 16
  store i8 %5, ptr %6, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
