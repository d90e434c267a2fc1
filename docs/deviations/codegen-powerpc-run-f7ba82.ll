; LLVM 21 to 22, codegen.ppc64.runs: With AltiVec alone, `llvm.minimumnum` compares the lanes as
; signed integers, so it picks the greater of two negative numbers.
; llc -mtriple=powerpc64-unknown-linux-musl -O2 -mcpu=ppc64 -filetype=obj case.ll
; input: [["0x80000000", "0x0"], ["0xc0000000", "0x0"]]
target datalayout = "E-m:e-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64-unknown-linux-musl"

define <2 x float> @operations(<2 x float> %0, <2 x float> %1) {
  %3 = call <2 x float> @llvm.minimumnum.v2f32(<2 x float> %0, <2 x float> %1)
  ret <2 x float> %3
}

declare <2 x float> @llvm.minimumnum.v2f32(<2 x float>, <2 x float>)

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(ptr %0) #0 {
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load <2 x float>, ptr %2, align 16
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load <2 x float>, ptr %4, align 16
  %6 = call <2 x float> @operations(<2 x float> %3, <2 x float> %5)
  %7 = getelementptr i8, ptr %0, i32 32
  store <2 x float> %6, ptr %7, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
