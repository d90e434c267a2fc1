; LLVM 13 to 22, transforms.mutants.verifies: When an outer loop is vectorised, an `llvm.assume` is
; widened to a call on a vector, which is invalid.
; opt -S -passes=loop-vectorize -enable-vplan-native-path case.ll

define void @mutant.2() {
  br label %1

1:                                                ; preds = %7, %0
  %2 = phi i32 [ 0, %0 ], [ %8, %7 ]
  call void @llvm.assume(i1 false)
  br label %3

3:                                                ; preds = %3, %1
  %4 = phi i32 [ 0, %1 ], [ %5, %3 ]
  %5 = add i32 %4, 1
  %6 = icmp eq i32 %5, 0
  br i1 %6, label %7, label %3

7:                                                ; preds = %3
  %8 = add i32 %2, 1
  %9 = icmp eq i32 %8, -1
  br i1 %9, label %10, label %1, !llvm.loop !0

10:                                               ; preds = %7
  ret void
}

declare void @llvm.assume(i1)

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
