; LLVM 13 to 22, transforms.mutants.refines: `((x ^ y) & ~m) ^ y` becomes `((x ^ y) & m) ^ x`, which
; uses `x` twice. If that is `undef`, bits that came from `y` are lost.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["undef", "0x0", "0x1"]

define i32 @mutant.13(i32 %0, i32 %1, i32 %2) {
  %4 = xor i32 %1, %0
  %5 = xor i32 %2, -1
  %6 = and i32 %4, %5
  %7 = xor i32 %1, %6
  ret i32 %7
}
