; LLVM 15 to 22, transforms.mutants.refines: An `atomicrmw` becomes a load and a store with the
; alignment of their type, though it had less.
; opt -S -passes=lower-atomic case.ll
; input: [{"bytes": "00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000", "align": 1}]

define void @mutant.1(ptr %0) {
  %2 = atomicrmw xchg ptr %0, i32 0 seq_cst, align 1
  ret void
}
