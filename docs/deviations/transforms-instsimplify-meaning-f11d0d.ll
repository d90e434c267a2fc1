; LLVM 17 to 22, transforms.pipeline.refines: `x * x` is taken never to be -0.0 although it has
; `nsz`, so adding 0.0 to it is dropped.
; opt -S -passes=instsimplify case.ll
; input: ["0x0"]

define float @mutant.8(float %0) {
  %2 = fmul nsz float %0, %0
  %3 = fadd float %2, 0.000000e+00
  ret float %3
}
