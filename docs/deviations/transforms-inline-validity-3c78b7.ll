; LLVM 13 to 22, transforms.mutants.verifies: A callee is inlined into a function whose landing pads
; have another type. The module is then invalid.
; opt -S '-passes=cgscc(inline)' case.ll

define void @mutant.11() personality i32 0 {
  invoke void @f()
          to label %1 unwind label %2

1:                                                ; preds = %0
  ret void

2:                                                ; preds = %0
  %3 = landingpad i8
          cleanup
  ret void
}

define void @f() personality i32 0 {
  invoke void null()
          to label %1 unwind label %2

1:                                                ; preds = %0
  ret void

2:                                                ; preds = %0
  %3 = landingpad i32
          cleanup
  ret void
}
