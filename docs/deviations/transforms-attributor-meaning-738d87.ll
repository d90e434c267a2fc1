; LLVM 15 to 22, transforms.mutants.refines: The result of a recursive call is replaced by the value
; that the function returns, as the caller computed it, and not as the callee did.
; opt -S -passes=attributor case.ll
; input: ["0x0"]

define i1 @undef_then_1.8(i32 %0) {
  %2 = icmp eq i32 %0, 0
  br i1 %2, label %3, label %5

3:                                                ; preds = %1
  %4 = call i1 @undef_then_1.8(i32 1)
  ret i1 %4

5:                                                ; preds = %1
  ret i1 %2
}
