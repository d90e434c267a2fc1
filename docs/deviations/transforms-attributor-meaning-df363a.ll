; LLVM 19 to 22, transforms.mutants.refines: A pointer is marked `nonnull` because an address that
; is computed from it with `nuw` is.
; opt -S -passes=attributor case.ll
; input: ["0x0"]

define void @mutant.0(ptr %0) {
  %2 = getelementptr nuw i32, ptr %0, i32 1
  call void @f(ptr %2)
  ret void
}

declare void @f(ptr)
