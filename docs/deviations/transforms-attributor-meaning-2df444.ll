; LLVM 20 to 22, transforms.mutants.refines: A constant result is marked `noundef`, though it lies
; outside the function's `range` and so is poison.
; opt -S -passes=attributor case.ll
; input: []

define range(i32 0, 0) i32 @mutant.10() {
  ret i32 0
}
