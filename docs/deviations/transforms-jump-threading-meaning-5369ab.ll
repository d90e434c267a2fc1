; LLVM 13 to 22, transforms.mutants.refines: A `select` becomes a branch on its condition, which is
; not frozen. If that is `undef` and both values lead the same way, only the branch is undefined.
; opt -S -passes=jump-threading case.ll
; input: ["0x1", "undef", "0x0"]

define void @mutant.0(i1 %0, i32 %1, i32 %2) {
  br i1 %0, label %4, label %7

4:                                                ; preds = %3
  %5 = icmp eq i32 %1, 0
  %6 = select i1 %5, i32 %2, i32 0
  br label %7

7:                                                ; preds = %4, %3
  %8 = phi i32 [ %6, %4 ], [ 0, %3 ]
  %9 = icmp eq i32 %8, 0
  br i1 %9, label %10, label %11

10:                                               ; preds = %7
  ret void

11:                                               ; preds = %7
  ret void
}
