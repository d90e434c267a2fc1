; LLVM 20 to 22, codegen.ppc64.runs: With AltiVec alone, `llvm.maximumnum` of a NaN and a number
; gives the NaN.
; llc -mtriple=powerpc64-unknown-linux-musl -O2 -mcpu=ppc64 -filetype=obj case.ll
; input: [["0x0", "0x0", "0x7fc00000", "0x0"]]
target datalayout = "E-m:e-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64-unknown-linux-musl"

define <4 x float> @operations(<4 x float> %0) {
  %2 = call <4 x float> @llvm.maximumnum.v4f32(<4 x float> %0, <4 x float> zeroinitializer)
  ret <4 x float> %2
}

declare <4 x float> @llvm.maximumnum.v4f32(<4 x float>, <4 x float>)

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(ptr %0) #0 {
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load <4 x float>, ptr %2, align 16
  %4 = call <4 x float> @operations(<4 x float> %3)
  %5 = getelementptr i8, ptr %0, i32 16
  store <4 x float> %4, ptr %5, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
