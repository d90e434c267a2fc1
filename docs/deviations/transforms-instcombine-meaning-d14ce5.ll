; LLVM 17 to 22, transforms.pipeline.refines: Two `llvm.ldexp` are merged by adding their exponents,
; and the sum wraps. An underflow to zero becomes an overflow to infinity.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x1"]

define float @mutant.16(float %0) {
  %2 = call float @llvm.ldexp.f32.i32(float %0, i32 -168)
  %3 = call float @llvm.ldexp.f32.i32(float %2, i32 -2147483647)
  ret float %3
}

declare float @llvm.ldexp.f32.i32(float, i32)
