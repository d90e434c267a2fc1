; LLVM 14 to 16, analyses.generated.ranges: In a loop that must end, scalar evolution marks the
; bound plus one `nsw` wherever that sum is used, even if the loop leaves at once. `opt
; -passes="print<scalar-evolution>"` shows the range.

; Function Attrs: mustprogress
define void @main(i1 %0) #0 {
  br label %2

2:                                                ; preds = %7, %1
  %3 = phi i1 [ false, %1 ], [ %9, %7 ]
  %4 = phi i1 [ true, %1 ], [ false, %7 ]
  %5 = icmp sle i1 %4, %0
  br i1 %5, label %7, label %6

6:                                                ; preds = %2
  ret void

7:                                                ; preds = %2
  %8 = add i1 %0, true
  %9 = lshr i1 %3, false
  br label %2
}

attributes #0 = { mustprogress }
; input: ["0x1"]
