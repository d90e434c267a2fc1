; LLVM 13 to 22, transforms.mutants.refines: A conditional sum becomes a reduction with the fast-
; math flags of its addition. They then apply to the start value, even if nothing is ever added to
; it.
; opt -S -passes=loop-vectorize -force-vector-width=2 -hints-allow-reordering=false case.ll
; input: []

define float @f() {
  br label %1

1:                                                ; preds = %6, %0
  %2 = phi i32 [ 0, %0 ], [ %8, %6 ]
  %3 = phi float [ 0.000000e+00, %0 ], [ %7, %6 ]
  br i1 false, label %4, label %6

4:                                                ; preds = %1
  %5 = fadd fast float %3, 0.000000e+00
  br label %6

6:                                                ; preds = %4, %1
  %7 = phi float [ %5, %4 ], [ %3, %1 ]
  %8 = add i32 %2, 1
  %9 = icmp eq i32 %8, 2
  br i1 %9, label %10, label %1

10:                                               ; preds = %6
  ret float %7
}
