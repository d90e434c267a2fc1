; LLVM 18 to 22, transforms.pipeline.refines: A constant result is marked `noundef`, though the
; function's `nofpclass` excludes it and so makes it poison.
; opt -S -passes=function-attrs case.ll
; input: []

define nofpclass(all) float @mutant.22() {
  ret float 0.000000e+00
}
