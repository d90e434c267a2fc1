; LLVM 22, transforms.mutants.refines: `fabs` is moved before an `fpext`, which may give a NaN
; either sign. The sign of the result was certain to be clear.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x7fc00000"]

define double @main(float %x) {
  %wide = fpext float %x to double
  %r = call double @llvm.fabs.f64(double %wide)
  ret double %r
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fabs.f64(double) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
