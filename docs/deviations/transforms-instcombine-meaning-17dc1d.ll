; LLVM 19 to 22, transforms.mutants.refines: Under a comparison with a vector that has an `undef`
; lane, that vector replaces the value in `llvm.ctlz`. The lane then counts another number.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: [["0x0", "0x0"]]

define <2 x i32> @mutant.23(<2 x i32> %0) {
  %.not = icmp eq <2 x i32> %0, <i32 0, i32 undef>
  %2 = call range(i32 0, 33) <2 x i32> @llvm.ctlz.v2i32(<2 x i32> %0, i1 false)
  %3 = select <2 x i1> %.not, <2 x i32> %2, <2 x i32> splat (i32 1)
  ret <2 x i32> %3
}

declare <2 x i32> @llvm.ctlz.v2i32(<2 x i32>, i1)
