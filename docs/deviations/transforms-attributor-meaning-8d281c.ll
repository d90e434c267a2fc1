; LLVM 15 to 22, transforms.pipeline.refines: A result that is `undef` is given the largest
; alignment, which makes it poison.
; opt -S -passes=attributor case.ll
; input: []

define ptr @mutant.2() {
  ret ptr undef
}
