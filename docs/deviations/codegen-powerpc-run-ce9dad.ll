; LLVM 16 to 22, codegen.ppc64.runs: On big-endian POWER9, `uitofp` of a `<2 x i8>` takes its second
; lane from the third byte.
; llc -mtriple=powerpc64-unknown-linux-musl -O2 -mcpu=pwr9 -filetype=obj case.ll
; input: [["0x0", "0x0"]]
target datalayout = "E-m:e-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64-unknown-linux-musl"

define <2 x float> @operations(<2 x i8> %0) {
  %2 = uitofp <2 x i8> %0 to <2 x float>
  ret <2 x float> %2
}

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(ptr %0) #0 {
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load <2 x i8>, ptr %2, align 16
  %4 = call <2 x float> @operations(<2 x i8> %3)
  %5 = getelementptr i8, ptr %0, i32 16
  store <2 x float> %4, ptr %5, align 16
  ret void
}

attributes #0 = { noinline nounwind optnone }
