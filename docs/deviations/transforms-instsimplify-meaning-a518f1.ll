; LLVM 15 to 22, transforms.mutants.refines: An `inttoptr` of an `undef` that is narrower than a
; pointer is folded to `undef`, though its high bits are zero.
; opt -S -passes=instsimplify case.ll
; input: []

define i32 @mutant.7() {
  %1 = inttoptr i8 undef to ptr
  %2 = ptrtoint ptr %1 to i32
  ret i32 %2
}
