; LLVM 17 to 22, transforms.mutants.refines: A class test of an `fadd nsz` stops asking for -0.0,
; though `nsz` lets the sum be that.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: ["0xc000"]

declare i1 @llvm.is.fpclass.bf16(bfloat, i32)

define i32 @mutant.22(bfloat %0) {
  %2 = fadd nsz bfloat 0xR4000, %0
  %3 = call i1 @llvm.is.fpclass.bf16(bfloat %2, i32 1)
  %4 = zext i1 %3 to i32
  %5 = sub i32 1, %4
  ret i32 %5
}
