; LLVM 15, codegen.ppc64le.runs: On POWER10, a `freeze` of a `half` argument is stored wrongly.
; llc -mtriple=powerpc64le-unknown-linux-gnu -O2 -mcpu=pwr10 -opt-bisect-limit=0 -filetype=obj case.ll
; input: ["0x1", {"bytes": "0000", "align": 2}]
target datalayout = "e-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define void @operations(half %0, ptr %1) {
  %3 = freeze half %0
  store half %3, ptr %1, align 1
  ret void
}

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(ptr %0) #0 {
  %2 = getelementptr i8, ptr %0, i32 0
  %3 = load half, ptr %2, align 16
  %4 = getelementptr i8, ptr %0, i32 16
  %5 = load ptr, ptr %4, align 16
  call void @operations(half %3, ptr %5)
  ret void
}

attributes #0 = { noinline nounwind optnone }
