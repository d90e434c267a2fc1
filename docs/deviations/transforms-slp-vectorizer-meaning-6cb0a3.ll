; LLVM 17 to 22, transforms.mutants.refines: A chain of minimums that are written with `select` is
; reordered. An `undef` operand then comes last, where the comparison and the `select` may see
; different values.
; opt -S -passes=slp-vectorizer case.ll
; input: ["undef"]

define i32 @f(i32 %0) {
  %2 = icmp ult i32 %0, 0
  %3 = select i1 %2, i32 %0, i32 0
  %4 = icmp ult i32 %3, 0
  %5 = select i1 %4, i32 %3, i32 0
  ret i32 %5
}
