; LLVM 14 to 22, transforms.mutants.refines: The product of lanes that are sign-extended from `i1`
; is taken to be 0 or 1. With an odd number of lanes it is 0 or -1.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: [["0x1", "0x1", "0x1"]]

declare i32 @llvm.vector.reduce.mul.v3i8(<3 x i32>)

define i32 @mutant.7(<3 x i1> %0) {
  %2 = sext <3 x i1> %0 to <3 x i32>
  %3 = call i32 @llvm.vector.reduce.mul.v3i8(<3 x i32> %2)
  ret i32 %3
}
