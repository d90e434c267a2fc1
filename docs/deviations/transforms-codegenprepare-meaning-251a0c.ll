; LLVM 20 to 22, transforms.pipeline.mutants.refines: A `select` becomes a branch on its condition,
; which is taken not to be poison although it has `samesign`.
; opt -S '-passes=require<profile-summary>,function(codegenprepare)' case.ll
; input: []
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i32 @llvm.ctpop.i8(i32)

define void @mutant.13() {
  %1 = icmp samesign eq i32 -1, 0
  %2 = call i32 @llvm.ctpop.i8(i32 0)
  %3 = select i1 %1, i32 0, i32 %2
  ret void
}
