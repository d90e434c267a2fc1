; LLVM 19 to 22, transforms.mutants.refines: `ctlz(x & -x) ^ (width - 1)` becomes `cttz(x)` at any
; width, though that holds only for a power of two.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x100000000"]

define i96 @mutant.1(i96 %0) {
  %2 = sub i96 0, %0
  %3 = and i96 %0, %2
  %4 = call range(i96 0, 97) i96 @llvm.ctlz.i96(i96 %3, i1 true)
  %5 = xor i96 %4, 95
  ret i96 %5
}

declare i96 @llvm.ctlz.i96(i96, i1)
