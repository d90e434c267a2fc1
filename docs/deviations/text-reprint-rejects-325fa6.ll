; LLVM 16 to 22, text.dso_local_equivalent.read: A `dso_local_equivalent` of a function that is
; declared later is given the address space of variables, and rejected.
target datalayout = "G270"

define void @a() {
  %1 = load i32, ptr dso_local_equivalent @f, align 1
  ret void
}

declare void @f()
