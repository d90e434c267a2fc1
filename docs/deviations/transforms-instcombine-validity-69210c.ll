; LLVM 16 to 22, transforms.mutants.verifies: An `llvm.objectsize` with a vector result, which the
; verifier accepts, is folded to an `i0`.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll

define <1 x i32> @mutant.8() {
  %1 = call <1 x i32> @llvm.objectsize.v3i8.p0(ptr null, i1 false)
  ret <1 x i32> %1
}

declare <1 x i32> @llvm.objectsize.v3i8.p0(ptr, i1)
