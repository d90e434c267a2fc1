; LLVM 15 to 22, transforms.mutants.refines: Two regions are outlined into one function, whose load
; keeps the `!invariant.load` that only one of them had.
; opt -S -passes=iroutliner -ir-outlining-no-cost case.ll
; input: []

define void @f() {
  %1 = alloca i32, align 4
  %2 = load i32, ptr %1, align 1
  %3 = load i32, ptr null, align 1, !invariant.load !0
  ret void
}

define void @mutant.2() {
  %1 = alloca i32, align 4
  %2 = alloca i32, align 4
  store i32 0, ptr %2, align 1
  %3 = load i32, ptr %1, align 1
  %4 = load i32, ptr %2, align 1
  ret void
}

!0 = !{}
