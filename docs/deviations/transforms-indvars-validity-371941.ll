; LLVM 13 to 22, transforms.oddities.verifies: An unused value from before a loop is sunk into an
; exit block that holds a `catchswitch`, and lands after that terminator.
; opt -S '-passes=loop(indvars)' case.ll

define void @f() personality i32 0 {
  %1 = add i32 0, 0
  br label %2

2:                                                ; preds = %2, %0
  invoke void null()
          to label %2 unwind label %3

3:                                                ; preds = %2
  %4 = catchswitch within none [label %5] unwind to caller

5:                                                ; preds = %3
  %6 = catchpad within %4 []
  ret void
}
