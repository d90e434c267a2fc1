; LLVM 13 to 22, transforms.mutants.refines: An `fadd ninf` between an `fpext` and an `fptrunc` is
; narrowed and keeps `ninf`. A sum that overflowed only in the `fptrunc` becomes poison. With `nsz`,
; one that underflowed only there loses its sign.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0x7800"]

define half @f(half %0) {
  %2 = fpext half %0 to float
  %3 = fadd ninf float %2, %2
  %4 = fptrunc float %3 to half
  ret half %4
}
