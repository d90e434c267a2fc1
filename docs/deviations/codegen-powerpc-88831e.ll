; LLVM 13 to 14, 16 to 20, codegen.ppc64le.compiles: `freeze` of a `half` crashes the promotion of
; floats.
; llc -mtriple=powerpc64le-unknown-linux-gnu -O2 -mcpu=pwr8 -filetype=obj case.ll
target datalayout = "e-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define half @f(half %x) {
  %1 = freeze half %x
  ret half %1
}
