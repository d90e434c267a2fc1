; LLVM 19 to 22, transforms.mutants.refines: `(x + 1) * c` becomes `x * c + c`, which uses an
; `undef` lane of `c` twice.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: [["0x0", "0x1"]]

define <2 x i32> @mutant.43(<2 x i32> %0) {
  %2 = add <2 x i32> %0, splat (i32 1)
  %3 = mul <2 x i32> %2, <i32 0, i32 undef>
  ret <2 x i32> %3
}
