; LLVM 15 to 22, transforms.mutants.refines: A function whose result is a constant that may be
; poison is marked `noundef`. Where that result is then found to be poison, its `ret` or its caller
; becomes `unreachable`.
; opt -S -passes=attributor case.ll
; input: []

define i32 @mutant.14() {
  %1 = sub nuw i32 0, 1
  br label %2

2:                                                ; preds = %0
  %3 = phi i32 [ %1, %0 ]
  ret i32 %3
}
