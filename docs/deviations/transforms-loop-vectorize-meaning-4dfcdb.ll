; LLVM 13 to 22, transforms.mutants.refines: The test that an induction does not wrap branches on
; its step, which is not frozen. The loop only computed with it, so it may be poison.
; opt -S -passes=loop-vectorize -force-vector-width=2 case.ll
; input: ["0x2", "poison"]

define void @f(i32 %0, i32 %1) {
  br label %3

3:                                                ; preds = %3, %2
  %4 = phi i32 [ 0, %2 ], [ %9, %3 ]
  %5 = phi i32 [ 0, %2 ], [ %8, %3 ]
  %6 = shl i32 %5, 24
  %7 = ashr i32 %6, 24
  %8 = add i32 %7, %1
  %9 = add i32 %4, 1
  %10 = icmp eq i32 %9, %0
  br i1 %10, label %11, label %3

11:                                               ; preds = %3
  ret void
}
