; LLVM 15 to 22, transforms.wide.refines: A call that passes null as `nonnull` becomes
; `unreachable`. Without `noundef`, that argument is only poison.
; opt -S -passes=attributor case.ll
; input: []

declare void @f(ptr)

define void @main() {
  call void @f(ptr nonnull null)
  ret void
}
