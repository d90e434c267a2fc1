; LLVM 15 to 22, transforms.wide.refines: A call is deleted because its callee touches only its own
; `alloca`, though that access is volatile.
; opt -S -passes=attributor case.ll
; input: []

define void @f() {
  %1 = alloca i8, align 1
  store volatile i8 0, ptr %1, align 1
  ret void
}

define void @main() {
  call void @f()
  ret void
}
