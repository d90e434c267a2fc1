; LLVM 13 to 22, transforms.mutants.refines: The trip count of a loop that counts set bits is
; computed in the type of its counter, which may be too narrow for it.
; opt -S -passes=loop-idiom -mcpu=corei7 case.ll
; input: ["0x3"]
target triple = "x86_64-apple-darwin"

define void @mutant.0(i32 %0) {
  %2 = icmp eq i32 %0, 0
  br i1 %2, label %10, label %3

3:                                                ; preds = %3, %1
  %4 = phi i2 [ %6, %3 ], [ 0, %1 ]
  %5 = phi i32 [ %8, %3 ], [ %0, %1 ]
  %6 = add i2 %4, 1
  %7 = add i32 %5, -1
  %8 = and i32 %7, %5
  %9 = icmp eq i32 %8, 0
  br i1 %9, label %10, label %3

10:                                               ; preds = %3, %1
  %11 = phi i2 [ 0, %1 ], [ %6, %3 ]
  ret void
}
