; LLVM 13 to 22, codegen.ppc64le.compiles: `llvm.fptosi.sat` and `llvm.fptoui.sat` to an integer of
; more than 128 bits abort with "unsupported library call operation".
; llc -mtriple=powerpc64le-unknown-linux-gnu -O2 -mcpu=pwr8 -filetype=obj case.ll
target datalayout = "e-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define i129 @f(float %x) {
  %1 = call i129 @llvm.fptosi.sat.i129.f32(float %x)
  ret i129 %1
}

declare i129 @llvm.fptosi.sat.i129.f32(float)
