; LLVM 13 to 22, transforms.mutants.refines: The minimum of two negations becomes a negated maximum,
; though one has `nsz` and another use. The two may then disagree on the sign of a zero.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x0", "0x8000000000000000"]

define double @mutant.28(double %0, double %1) {
  %3 = fneg nsz double %0
  %4 = fneg double %1
  %5 = call double @llvm.minimum.f64(double %3, double %4)
  call void @f(double %3)
  ret double %5
}

declare void @f(double)

declare double @llvm.minimum.f64(double, double)
