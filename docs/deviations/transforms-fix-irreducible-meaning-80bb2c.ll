; LLVM 20 to 22, transforms.fix-irreducible.refines: Where a dead block branches into a cycle, a phi
; that is moved to a guard block gets poison on an edge that is taken.
; opt -S -passes=fix-irreducible case.ll
; input: []

define void @main() {
  br i1 true, label %2, label %8

1:                                                ; preds = %8
  ret void

2:                                                ; preds = %6, %0
  %3 = phi i32 [ %7, %6 ], [ 1, %0 ]
  %4 = icmp eq i32 %3, 0
  br i1 %4, label %8, label %6

5:                                                ; No predecessors!
  br i1 false, label %8, label %6

6:                                                ; preds = %8, %5, %2
  %7 = phi i32 [ 0, %5 ], [ 0, %8 ], [ 0, %2 ]
  br label %2

8:                                                ; preds = %5, %2, %0
  br i1 true, label %1, label %6
}
