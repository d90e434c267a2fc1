; LLVM 13 to 14, 16, 19, 22, codegen.ppc64le.compiles: Before POWER9, instruction selection crashes
; on a select of `i1` on a comparison of `fp128` that decides another select.
; llc -mtriple=powerpc64le-unknown-linux-gnu -O2 -mcpu=pwr8 -filetype=obj case.ll
target datalayout = "e-m:e-i64:64-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-unknown-linux-gnu"

define void @f(fp128 %x, i1 %a, i1 %b) {
  %1 = fcmp oge fp128 %x, 0xL00000000000000000000000000000000
  %2 = select i1 %1, i1 %b, i1 %a
  %3 = select i1 %2, i32 0, i32 -1
  call void @g(i32 %3)
  ret void
}

declare void @g(i32)
