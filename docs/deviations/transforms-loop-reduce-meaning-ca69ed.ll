; LLVM 13 to 22, transforms.mutants.refines: An induction is rewritten to start from its step and
; subtract it. If the step is poison, so is the first value, which did not depend on it.
; opt -S -passes=loop-reduce case.ll
; input: ["poison"]
target datalayout = "n8:16:32:64"

define void @mutant.0(i32 %0) {
  br label %2

2:                                                ; preds = %2, %1
  %3 = phi i32 [ 0, %1 ], [ %4, %2 ]
  %4 = add i32 %3, %0
  %5 = icmp eq i32 %3, 0
  br i1 %5, label %6, label %2

6:                                                ; preds = %2
  ret void
}
