; LLVM 13 to 22, transforms.mutants.refines: An `undef` index of one of x86's permutations gives a
; lane that is `undef` or poison, where the instruction gives some lane of its operand.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: []
target datalayout = "e"
target triple = "x86_64-unknown-unknown"

declare <8 x i32> @llvm.x86.avx2.permd(<8 x i32>, <8 x i32>)

define <8 x i32> @undef_test_permvar_si_256() {
  %1 = call <8 x i32> @llvm.x86.avx2.permd(<8 x i32> zeroinitializer, <8 x i32> <i32 undef, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>)
  ret <8 x i32> %1
}
