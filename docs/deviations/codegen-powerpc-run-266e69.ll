; LLVM 13 to 22, codegen.ppc64le.runs: `atomicrmw umin` and `umax` on a byte or a halfword compare
; with the operand's whole register, which is not zero-extended first.
; llc -mtriple=powerpc64le-unknown-linux-gnu -O2 -mcpu=pwr8 -filetype=obj case.ll
; input: ["0xff"]
target datalayout = "e-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

@g = global i8 -1

define void @main(i8 %x) {
  %1 = add i8 %x, 71
  %2 = atomicrmw umax i8* @g, i8 %1 seq_cst, align 1
  ret void
}

; Function Attrs: noinline nounwind optnone
define void @llconform.caller(i8* %0) #0 {
  %2 = getelementptr i8, i8* %0, i32 0
  %3 = load i8, i8* %2, align 16
  call void @main(i8 %3)
  ret void
}

attributes #0 = { noinline nounwind optnone }
