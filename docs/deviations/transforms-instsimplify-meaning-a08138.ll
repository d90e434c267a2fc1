; LLVM 20 to 22, transforms.pipeline.refines: A `select` is dropped because both ways give one
; value, though a `range` on an argument makes the other way poison there.
; opt -S -passes=instsimplify case.ll
; input: ["0x0"]

declare i8 @llvm.ctpop.i8(i8)

define i1 @mutant.13(i8 %0) {
  %2 = icmp eq i8 %0, 0
  %3 = call i8 @llvm.ctpop.i8(i8 range(i8 0, 0) %0)
  %4 = icmp eq i8 %3, 1
  %5 = select i1 %2, i1 false, i1 %4
  ret i1 %5
}
