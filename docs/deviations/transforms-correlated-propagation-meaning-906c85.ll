; LLVM 20 to 22, transforms.mutants.refines: A result is given the `range` that a `select` has under
; its own condition. If the operand is `undef`, the comparison and the result may see different
; values.
; opt -S -passes=correlated-propagation case.ll
; input: ["undef"]

define i32 @mutant.3(i32 %0) {
  %2 = icmp ugt i32 1, %0
  %3 = select i1 %2, i32 %0, i32 1
  ret i32 %3
}
