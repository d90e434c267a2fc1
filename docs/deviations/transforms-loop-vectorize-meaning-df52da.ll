; LLVM 15 to 22, transforms.mutants.refines: The first value of a float induction is computed as the
; start plus zero times the step, though the loop does no arithmetic to get it. A -0.0 becomes +0.0.
; opt -S -passes=loop-vectorize -force-vector-width=2 -hints-allow-reordering=false case.ll
; input: ["0x80000000", {"bytes": "00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000", "align": 16}]

define void @f(float %0, ptr %1) {
  br label %3

3:                                                ; preds = %3, %2
  %4 = phi i32 [ 0, %2 ], [ %8, %3 ]
  %5 = phi float [ %0, %2 ], [ %7, %3 ]
  %6 = getelementptr float, ptr %1, i32 %4
  store float %5, ptr %6, align 1
  %7 = fadd reassoc float %5, 0.000000e+00
  %8 = add i32 %4, 1
  %9 = icmp eq i32 %8, 2
  br i1 %9, label %10, label %3

10:                                               ; preds = %3
  ret void
}
