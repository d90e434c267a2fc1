; LLVM 16 to 22, transforms.wide.refines: A store to an `alloca` is deleted, though a volatile load
; still reads it.
; opt -S -passes=attributor case.ll
; input: []

define void @main() {
  %1 = alloca i8, align 1
  store i8 0, ptr %1, align 1
  %2 = load volatile i8, ptr %1, align 1, !noundef !0
  ret void
}

!0 = !{}
