; LLVM 13 to 22, transforms.mutants.refines: A call is hoisted above its condition with its
; `noundef`, so poison that it never met is then undefined.
; opt -S -passes=speculative-execution case.ll
; input: ["poison"]

define void @mutant.16(float %0) {
  br i1 false, label %2, label %4

2:                                                ; preds = %1
  %3 = call float @llvm.minnum.f16(float noundef %0, float 0.000000e+00)
  br label %4

4:                                                ; preds = %2, %1
  ret void
}

declare float @llvm.minnum.f16(float, float)
