; LLVM 13 to 22, transforms.pipeline.mutants.refines: A loop that shifts until a bit is set is given
; a trip count, which is poison if the loop never ends. Nothing says that it must end.
; opt -S '-passes=loop(loop-idiom)' case.ll
; input: []

define void @mutant.0() {
  br label %1

1:                                                ; preds = %1, %0
  %2 = phi i32 [ 0, %0 ], [ %4, %1 ]
  %3 = and i32 %2, 1
  %4 = shl i32 %2, 1
  %5 = icmp eq i32 %3, 0
  br i1 %5, label %1, label %6

6:                                                ; preds = %1
  ret void
}
