; LLVM 13 to 22, transforms.mutants.refines: `z + y * -x` becomes `z - y * x`, and the product or
; quotient takes the fast-math flags of the sum. Its operands may then be poison under `ninf`, or
; lose the sign of a zero under `nsz`.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x7f800000", "0x0"]

define float @mutant.16(float %0, float %1) {
  %3 = fneg float %0
  %4 = fmul float %1, %3
  %5 = fadd ninf float %4, 0.000000e+00
  ret float %5
}
