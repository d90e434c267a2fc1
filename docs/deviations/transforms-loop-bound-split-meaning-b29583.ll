; LLVM 13 to 22, transforms.mutants.refines: A loop that ends on an equality is split at a bound
; that its counter has already passed, so the first part runs until it wraps.
; opt -S -passes=loop-bound-split case.ll
; input: []

define void @mutant.2() {
  br label %1

1:                                                ; preds = %6, %0
  %2 = phi i32 [ %7, %6 ], [ 0, %0 ]
  %3 = icmp ult i32 %2, 1
  br i1 %3, label %4, label %5

4:                                                ; preds = %1
  br label %6

5:                                                ; preds = %1
  br label %6

6:                                                ; preds = %5, %4
  %7 = add i32 %2, 1
  %8 = icmp eq i32 %7, 1
  br i1 %8, label %9, label %1

9:                                                ; preds = %6
  ret void
}
