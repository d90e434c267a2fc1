; LLVM 13 to 22, transforms.wide.refines: An internal function whose result is not used is made to
; return `undef`, though its call has `noundef`.
; opt -S -passes=attributor case.ll
; input: []

define private i32 @f() {
  callbr void asm "", ""()
          to label %1 []

1:                                                ; preds = %0
  ret i32 0
}

define void @main() {
  %1 = call noundef i32 @f()
  ret void
}
