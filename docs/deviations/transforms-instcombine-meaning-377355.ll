; LLVM 13 to 22, transforms.mutants.refines: A mask before a `trunc` and a `shl` is dropped because
; the shift amounts cancel, though their sum wraps in its narrow type.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x2", "0x5"]

define i3 @mutant.18(i6 %0, i3 %1) {
  %3 = zext i3 %1 to i6
  %4 = lshr i6 -1, %3
  %5 = add i3 %1, 3
  %6 = and i6 %4, %0
  %7 = trunc i6 %6 to i3
  %8 = shl i3 %7, %5
  ret i3 %8
}
