; LLVM 13 to 22, analyses.mutants.ranges: Scalar evolution gives the `nsw` of one induction variable
; to another with the same start and step, though the poison of the first is never used. `opt
; -passes="print<scalar-evolution>"` shows the range.

define void @mutant.0() {
  br label %1

1:                                                ; preds = %1, %0
  %2 = phi i8 [ 0, %0 ], [ %4, %1 ]
  %3 = phi i8 [ 0, %0 ], [ %5, %1 ]
  %4 = add nsw i8 1, %2
  %5 = add i8 %3, 1
  br label %1
}
; input: []
