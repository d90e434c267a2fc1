; LLVM 15 to 22, transforms.mutants.refines: Memory from `calloc` is moved to an `alloca` with an
; alignment of one byte, and accesses keep the alignment that the C library promised.
; opt -S -passes=attributor case.ll
; input: []

; Function Attrs: allockind("alloc,zeroed") allocsize(0,1)
declare ptr @calloc(i32, i32) #0

define void @mutant.2() {
  %1 = call ptr @calloc(i32 1, i32 4)
  store i32 0, ptr %1, align 2
  ret void
}

attributes #0 = { allockind("alloc,zeroed") allocsize(0,1) "" }
