; LLVM 18 to 22, transforms.mutants.verifies: It aborts when it asks for the size of a scalable
; vector that is stored through an argument.
; opt -S -passes=attributor case.ll

define void @mutant.16(ptr %0) {
  store <vscale x 1 x i32> zeroinitializer, ptr %0, align 1
  ret void
}
