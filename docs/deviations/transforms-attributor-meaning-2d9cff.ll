; LLVM 18 to 22, transforms.wide.refines: A comparison with `undef` becomes `undef`, though some
; values of the other operand leave it one answer.
; opt -S -passes=attributor case.ll
; input: ["0x8000"]

define i1 @main(i16 %0) {
  %2 = icmp slt i16 undef, %0
  ret i1 %2
}
