; LLVM 13 to 14, 16 to 22, codegen.ppc64le.compiles: A funnel shift of more than 128 bits, and not a
; power of two of them, takes its amount's remainder, and aborts with "unsupported library call
; operation".
; llc -mtriple=powerpc64le-unknown-linux-gnu -O2 -mcpu=pwr8 -filetype=obj case.ll
target datalayout = "e-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define i129 @f(i129 %x, i129 %y) {
  %1 = call i129 @llvm.fshr.i129(i129 %x, i129 0, i129 %y)
  ret i129 %1
}

declare i129 @llvm.fshr.i129(i129, i129, i129)
