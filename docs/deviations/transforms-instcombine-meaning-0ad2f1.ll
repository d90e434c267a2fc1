; LLVM 20 to 22, transforms.mutants.refines: A test of the sign of an `fpext nsz` is moved to its
; operand. The test and another use may then disagree on the sign of a zero.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x0"]

define i1 @mutant.18(half %0) {
  %2 = fpext nsz half %0 to float
  call void @f(float %2)
  %3 = bitcast float %2 to i32
  %4 = icmp slt i32 %3, 0
  ret i1 %4
}

declare void @f(float)
