; LLVM 13 to 22, transforms.pipeline.refines: An `extractelement` of a sum becomes a sum of two,
; which uses an `undef` index twice.
; opt -S '-passes=instcombine<no-verify-fixpoint>' case.ll
; input: [["0x0", "0x0", "0x80", "0x0"], "undef"]

define <4 x i8> @mutant.41(<4 x i8> %0, i2 %1) {
  %3 = icmp slt <4 x i8> %0, zeroinitializer
  %4 = zext <4 x i1> %3 to <4 x i8>
  %5 = add <4 x i8> %4, %0
  %6 = extractelement <4 x i8> %5, i2 %1
  %7 = insertelement <4 x i8> zeroinitializer, i8 %6, i32 0
  ret <4 x i8> %7
}
