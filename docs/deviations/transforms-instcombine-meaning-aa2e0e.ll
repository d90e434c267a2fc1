; LLVM 17 to 22, transforms.mutants.refines: A class test of an `fneg nsz` is moved to its operand.
; The test and another use of the negation may then disagree on the sign of a zero.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x0"]

define i1 @mutant.12(float %0) {
  %2 = fneg nsz float %0
  %3 = call i1 @llvm.is.fpclass.f32(float %2, i32 32)
  call void @f(float %2)
  ret i1 %3
}

declare i1 @llvm.is.fpclass.f32(float, i32)

declare void @f(float)
