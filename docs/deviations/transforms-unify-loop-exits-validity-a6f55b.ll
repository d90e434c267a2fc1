; LLVM 22, transforms.unify-loop-exits.verifies: When a `callbr` leaves a loop, a phi is put in its
; exit block with no entry for that block's other predecessors.
; opt -S -passes=unify-loop-exits case.ll

define void @main() {
  br label %5

1:                                                ; No predecessors!
  br label %2

2:                                                ; preds = %5, %1
  ret void

3:                                                ; No predecessors!
  %4 = icmp eq i32 %6, 0
  ret void

5:                                                ; preds = %5, %0
  %6 = phi i32 [ 0, %5 ], [ 0, %0 ]
  callbr void asm "", "!i"()
          to label %5 [label %2]
}
