; LLVM 17 to 22, transforms.pipeline.refines: A `freeze` of a call is dropped, though a `nofpclass`
; on the argument of that call makes it poison.
; opt -S -passes=instsimplify case.ll
; input: []

define bfloat @mutant.18() {
  %1 = call bfloat @llvm.floor.bf16(bfloat nofpclass(all) 0xR0000)
  %2 = freeze bfloat %1
  ret bfloat %2
}

declare bfloat @llvm.floor.bf16(bfloat)
