; LLVM 22, transforms.mutants.refines: A lane that only stores a zero is vectorised as a product
; under the `nsz` of its neighbour, so the sign of that zero is lost.
; opt -S -passes=slp-vectorizer case.ll
; input: [{"bytes": "00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000", "align": 16}, "0x0"]
target triple = "x86_64-unknown-linux-gnu"

define void @mutant.2(ptr %0, float %1) {
  %3 = fmul nsz float %1, 0.000000e+00
  %4 = getelementptr float, ptr %0, i32 1
  store float %3, ptr %0, align 1
  store float 0.000000e+00, ptr %4, align 1
  ret void
}
